# A chosen part of the text is labelled. There is no teacher, so each fork goes on from a released encoder.
RELEASE := 9a849b2
LABELLED_TEXT := $(EN)/chosen
LISTINGS := 5000
COUNTING_OPTIONS := --tokenizer $(EN)/released/punctuator-en/tokenizer.json

$(EN)/released/done: | $(VENV)/dev-installed
	mkdir -p $(@D)
	git archive $(RELEASE):hf_truecase/checkpoints punctuator-en ner-en entities-en | tar -x -C $(@D)
	$(RUN)/bundle.py extract-encoder --models $(@D)/ner-en $(@D)/entities-en --output_dir $(@D)/names
	touch $@

$(EN)/chosen/done: $(ROUTE_RECIPES)/chosen.json $(EN)/text/done
	rm -rf $(@D)
	$(RUN)/bundle.py choose $<
	touch $@

$(EN)/text/done: $(EN)/released/done
$(EN)/speech/begun: $(EN)/text/done
$(EN)/names/begun: $(LABELLED_TEXT)/labelled
