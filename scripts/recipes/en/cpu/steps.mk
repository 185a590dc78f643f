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
$(TAGGERS:=/trained/begun): $(EN)/gold/done

$(EN)/entities-en/start/done: $(EN)/names/done
	$(RUN)/bundle.py blend --model $(EN)/released/entities-en --other $(<D) --share 0.5 --output_dir $(@D)
	touch $@

$(EN)/ner-en/start/done: $(EN)/entities-en/trained/done
	$(RUN)/bundle.py blend --model $(EN)/released/ner-en --other $(<D) --share 0.3 --output_dir $(@D)
	touch $@

SLUE_TRAIN := --input_files $(LABELLED)/slue_voxpopuli/slue-voxpopuli_fine-tune.tsv.gz --text_column normalized_text --half first

$(EN)/gold/done: | $(VENV)/dev-installed
	$(CONVERT) --input_files $(LABELLED)/uner_en_ewt/en_ewt-ud-train.prerelease-2022-12.iob2.gz --unpunctuated 0.3 \
		--names PER=data/names/given_names.txt.gz+data/names/surnames.txt.gz LOC=data/names/cities.txt.gz \
		ORG=data/names/brands.txt.gz --output_file $(@D)/ewt-swapped.jsonl
	$(CONVERT) --input_files $(addprefix $(BTC)/,a.conll b.conll e.conll g.conll.gz) --handles join --output_file $(@D)/btc-whole.jsonl
	$(CONVERT) --input_files $(BTC)/h.conll --half first --handles join --output_file $(@D)/btc-half.jsonl
	$(CONVERT) $(SLUE_TRAIN) --output_file $(@D)/slue.jsonl
	$(CONVERT) $(SLUE_TRAIN) --articles the --drop_possessives --output_file $(@D)/slue-four.jsonl \
		--rename PERSON=PER GPE=LOC LOC=LOC FAC=LOC ORG=ORG $(addsuffix =MISC,NORP LANGUAGE LAW EVENT PRODUCT WORK_OF_ART) '*=O'
	touch $@
