# Each step is done again when its recipe, or a step before it, has changed.
MULTI := runs/multi

.PHONY: punctuator-multi

punctuator-multi: $(MULTI)/finished/done
	$(RUN)/bundle.py install --name $@ --model $(<D) --table_rounding 8

$(MULTI)/text/done: $(RECIPES)/multi/data.json | $(VENV)/dev-installed
	rm -rf $(@D)
	$(RUN)/bundle.py gather --manifest $< --output_dir $(@D)
	touch $@

$(MULTI)/start/done: $(RECIPES)/multi/encoder.json $(MULTI)/text/done
	$(RUN)/bundle.py start --vectors FacebookAI/xlm-roberta-base --config $< --text_dir $(MULTI)/text/train \
		--words 90000 --pieces 16000 --output_dir $(@D)
	touch $@

$(MULTI)/counts/done: $(MULTI)/start/done
	$(RUN)/bundle.py count --text_dir $(MULTI)/text/train --tokenizer $(<D)/tokenizer.json --output_dir $(@D)
	touch $@

$(MULTI)/trained/begun: $(RECIPES)/multi/training.json $(MULTI)/counts/done
	$(BEGIN)

$(MULTI)/trained/done: $(MULTI)/trained/begun
	$(RUN)/run_encoder.py $(RECIPES)/multi/training.json
	touch $@

$(MULTI)/finished/done: $(MULTI)/trained/done
	$(RUN)/bundle.py finish --model $(<D) --counts_dir $(MULTI)/counts --dev_dir $(MULTI)/text/dev \
		--heads marks case opener --output_dir $(@D)
	touch $@
