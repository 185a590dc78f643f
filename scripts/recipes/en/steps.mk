# Each step is done again when its recipe, or a step before it, has changed.
EN := runs/en
TAGGERS := $(EN)/ner-en $(EN)/entities-en
# cpu or gpu. A route says which text is labelled, and what the encoders and the taggers start from.
ROUTE ?= cpu
ROUTE_RECIPES := $(RECIPES)/en/$(ROUTE)
include $(ROUTE_RECIPES)/steps.mk

ENCODERS := $(addprefix $(EN)/,teacher shared speech names)
EWT_DEV := $(LABELLED)/uner_en_ewt/en_ewt-ud-dev.iob2.gz
$(EN)/ner-en/%: HEAD := four_types
$(EN)/entities-en/%: HEAD := eighteen_types

.PHONY: punctuator-en ner-en entities-en

punctuator-en: $(EN)/punctuator-en/done
	$(RUN)/bundle.py install --name $@ --model $(<D) --table_rounding 8

ner-en entities-en: %: $(EN)/%/trained/done
	$(RUN)/bundle.py install --name $@ --model $(<D) --table_rounding 8
	$(RUN)/bundle.py fit-redaction --model $@ --files $(EWT_DEV)
	$(RUN)/bundle.py fit-hints --model $@ --files $(EWT_DEV)

entities-en: runs/slue-test.jsonl

$(EN)/spacy/done: | $(VENV)/dev-installed
	$(RUN)/bundle.py import-spacy --spacy_python $(SPACY_PYTHON) --output_dir $(@D)
	touch $@

$(EN)/text/done: $(RECIPES)/en/data.json | $(VENV)/dev-installed
	rm -rf $(@D)
	$(RUN)/bundle.py gather --manifest $< --output_dir $(@D)
	$(RUN)/bundle.py count --text_dir $(@D)/train --output_dir $(EN)/counts $(COUNTING_OPTIONS)
	touch $@

# The listings are made from the names that labelling finds, and are then labelled too.
$(LABELLED_TEXT)/labelled: $(ROUTE_RECIPES)/labels.json $(RECIPES)/en/name-lists.json $(RECIPES)/listings.txt \
		$(LABELLED_TEXT)/done $(EN)/spacy/done
	rm -f $(@D)/train/en-listings.*
	$(RUN)/bundle.py label $<
	$(RUN)/bundle.py names $(RECIPES)/en/name-lists.json --text_dir $(@D)/train
	$(RUN)/prepare_data.py records --templates $(RECIPES)/listings.txt --names_file $(EN)/names.json \
		--lines $(LISTINGS) --output_file $(@D)/train/en-listings.txt
	$(RUN)/bundle.py label $<
	touch $@

$(ENCODERS:=/begun): $(EN)/%/begun: $(ROUTE_RECIPES)/%.json
	$(BEGIN)

$(ENCODERS:=/done): $(EN)/%/done: $(EN)/%/begun
	$(RUN)/run_encoder.py $(ROUTE_RECIPES)/$*.json
	touch $@

$(EN)/punctuator-en/done: $(RECIPES)/en/punctuator-en.json $(EN)/speech/done
	$(RUN)/bundle.py finish $< $(FINISHING_OPTIONS)
	touch $@

$(TAGGERS:=/model-labelled.jsonl): $(EN)/%/model-labelled.jsonl: $(ROUTE_RECIPES)/%-sample.json $(LABELLED_TEXT)/labelled
	$(RUN)/bundle.py sample $< --text_dir $(LABELLED_TEXT)/train --head $(HEAD) --output_file $@

$(TAGGERS:=/trained/begun): $(EN)/%/trained/begun: $(ROUTE_RECIPES)/%.json $(EN)/%/start/done $(EN)/%/model-labelled.jsonl
	$(BEGIN)

$(TAGGERS:=/trained/done): $(EN)/%/trained/done: $(EN)/%/trained/begun
	$(RUN)/run_tagger.py $(ROUTE_RECIPES)/$*.json
	touch $@
