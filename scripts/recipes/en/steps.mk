# Each step is done again when its recipe, or a step before it, has changed.
EN := runs/en
ENCODERS := $(EN)/teacher $(EN)/shared $(EN)/speech $(EN)/names
TAGGERS := $(EN)/ner-en $(EN)/entities-en
EWT_DEV := $(LABELLED)/uner_en_ewt/en_ewt-ud-dev.iob2.gz
LABEL := $(RUN)/bundle.py label --text_dirs $(EN)/text/train $(EN)/text/dev --spacy_model $(EN)/spacy \
	--conll_only en-listings
$(EN)/ner-en/%: HEAD := four_types
$(EN)/entities-en/%: HEAD := eighteen_types

.PHONY: punctuator-en ner-en entities-en

punctuator-en: $(EN)/punctuator-en/done
	$(RUN)/bundle.py install --name $@ --model $(<D) --table_rounding 8

ner-en entities-en: %: $(EN)/%/trained/done
	$(RUN)/bundle.py install --name $@ --model $(<D) --table_rounding 8
	$(RUN)/bundle.py fit-redaction --model $@ --files $(EWT_DEV)
	$(RUN)/bundle.py fit-hints --model $@ --files $(EWT_DEV)

$(EN)/spacy/done: | $(VENV)/dev-installed
	$(RUN)/bundle.py import-spacy --spacy_python $(SPACY_PYTHON) --output_dir $(@D)
	touch $@

$(EN)/text/done: $(RECIPES)/en/data.json | $(VENV)/dev-installed
	rm -rf $(@D)
	$(RUN)/bundle.py gather --manifest $< --output_dir $(@D)
	$(RUN)/bundle.py count --text_dir $(@D)/train --output_dir $(EN)/counts
	touch $@

# The listings are made from the names that labelling finds, and are then labelled too.
$(EN)/text/labelled: $(RECIPES)/en/name-lists.json $(RECIPES)/listings.txt $(EN)/text/done $(EN)/spacy/done
	rm -f $(@D)/train/en-listings.*
	$(LABEL)
	$(RUN)/bundle.py names $<
	$(RUN)/prepare_data.py records --templates $(RECIPES)/listings.txt --names_file $(EN)/names.json --lines 60000 \
		--output_file $(@D)/train/en-listings.txt
	$(LABEL)
	touch $@

entities-en: runs/slue-test.jsonl
$(EN)/teacher/begun: $(EN)/text/labelled
$(EN)/shared/begun: $(EN)/teacher/done
$(EN)/speech/begun $(EN)/names/begun: $(EN)/shared/done

$(ENCODERS:=/begun): $(EN)/%/begun: $(RECIPES)/en/%.json
	$(BEGIN)

$(ENCODERS:=/done): $(EN)/%/done: $(EN)/%/begun
	$(RUN)/run_encoder.py $(RECIPES)/en/$*.json
	touch $@

$(EN)/punctuator-en/done: $(RECIPES)/en/punctuator-en.json $(EN)/speech/done
	$(RUN)/bundle.py finish $<
	touch $@

$(TAGGERS:=/start/done): $(EN)/%/start/done: $(EN)/names/done
	$(RUN)/bundle.py extract --model $(<D) --head $(HEAD) --output_dir $(@D)
	touch $@

$(TAGGERS:=/model-labelled.jsonl): $(EN)/%/model-labelled.jsonl: $(RECIPES)/en/%-sample.json $(EN)/text/labelled
	$(RUN)/bundle.py sample $< --head $(HEAD) --output_file $@

$(TAGGERS:=/trained/begun): $(EN)/%/trained/begun: $(RECIPES)/en/%.json $(EN)/%/start/done $(EN)/%/model-labelled.jsonl
	$(BEGIN)

$(TAGGERS:=/trained/done): $(EN)/%/trained/done: $(EN)/%/trained/begun
	$(RUN)/run_tagger.py $(RECIPES)/en/$*.json
	touch $@
