# The steps that make the bundled models; see docs/bundled-models.md. `make NAME` trains and installs one.
# A step is done again when its recipe or an earlier step has changed, and a step that was cut short resumes.
RECIPES := scripts/recipes
INPUTS := $(RECIPES)/inputs
RUN := $(BIN)/python scripts
CONVERT := $(RUN)/prepare_data.py convert
LABELLED := data/labelled
BTC := $(LABELLED)/btc
EWT := $(LABELLED)/uner_en_ewt/en_ewt-ud
BOSQUE := $(LABELLED)/uner_pt_bosque/pt_bosque-ud
# A Python that has en_core_web_trf.
SPACY_PYTHON ?= runs/spacy/bin/python

PUNCTUATORS := punctuator-en punctuator-multi punctuator-en-accurate punctuator-multi-accurate
TAGGERS := ner-en entities-en ner-multi
TRAINED := $(addprefix runs/,truecaser-en $(PUNCTUATORS) $(TAGGERS) wnut-first-round)

.PHONY: truecaser-en $(PUNCTUATORS) $(TAGGERS)

# Training

# A run resumes, but not from the checkpoints of another recipe, or of other input.
$(TRAINED:=/begun): runs/%/begun: $(RECIPES)/%.json
	rm -rf $(@D)
	mkdir -p $(@D)
	touch $@

$(TRAINED:=/done): runs/%/done: runs/%/begun | $(VENV)/dev-installed
	$(BIN)/hf-truecase train $(or $(findstring truecaser,$*),$(findstring punctuator,$*),tagger) $(RECIPES)/$*.json
	touch $@

runs/truecaser-en/begun: runs/records.txt
runs/punctuator-en/begun runs/punctuator-en-accurate/begun: runs/en/text/done
runs/punctuator-multi/begun: runs/multi/start/done
runs/punctuator-multi-accurate/begun: runs/multi/text/done
runs/ner-en/begun: runs/en/four-types/done runs/en/gold/done
runs/entities-en/begun: runs/en/eighteen-types/done runs/en/gold/done
runs/ner-multi/begun: runs/names/done

# Installing

truecaser-en: runs/truecaser-en/done
	$(RUN)/bundle.py calibrate --model runs/$@ --output_dir runs/$@-calibrated --lower_odds 1.5 --share_power 0.8
	$(RUN)/bundle.py install --name $@ --model runs/$@-calibrated

$(PUNCTUATORS): %: runs/%/done
	$(RUN)/bundle.py install --name $@ --model $(<D) --table_rounding 8

ner-en entities-en: %: runs/%/done
	$(RUN)/bundle.py install --name $@ --model $(<D) --table_rounding 8
	$(RUN)/bundle.py fit-redaction --model $@ --files $(EWT)-dev.iob2.gz
	$(RUN)/bundle.py fit-hints --model $@ --files $(EWT)-dev.iob2.gz

entities-en: runs/slue-test.jsonl

ner-multi: runs/ner-multi/done
	$(RUN)/bundle.py install --name $@ --model $(<D) --outside_bias 0.5
	$(RUN)/bundle.py fit-redaction --model $@ --files $(BOSQUE)-dev.iob2.gz --language pt

# Text

runs/records.txt: $(INPUTS)/records.txt | $(VENV)/dev-installed
	$(RUN)/prepare_data.py records --name_files data/names/*.gz data/names/corpora/*.gz --output_file $@ --lines 90000

runs/en/text/done runs/multi/text/done: runs/%/text/done: $(INPUTS)/text-%.json | $(VENV)/dev-installed
	rm -rf $(@D)
	$(RUN)/bundle.py gather --manifest $< --output_dir $(@D)
	touch $@

runs/multi/start/done: $(INPUTS)/encoder-multi.json runs/multi/text/done
	$(RUN)/bundle.py start --vectors FacebookAI/xlm-roberta-base --config $< --text_dir runs/multi/text/train \
		--words 90000 --pieces 16000 --output_dir $(@D)
	touch $@

# Entities

runs/en/eighteen-types/done: TEACHER := --teacher en_core_web_trf --spacy_python $(SPACY_PYTHON)
runs/en/four-types/done runs/en/eighteen-types/done: runs/en/text/done
	$(RUN)/prepare_data.py label --text_files runs/en/text/train/*.txt --words_per_file 100000 --pool 2 --keep_unsure \
		--listings 5000 --output_dir $(@D) $(TEACHER)
	touch $@

EWT_TRAIN := --input_files $(EWT)-train.prerelease-2022-12.iob2.gz
SLUE_TRAIN := --input_files $(LABELLED)/slue_voxpopuli/slue-voxpopuli_fine-tune.tsv.gz --text_column normalized_text --half first
SLUE_NAMES := --articles the --drop_possessives --rename PERSON=PER GPE=LOC LOC=LOC FAC=LOC ORG=ORG

runs/en/gold/done: | $(VENV)/dev-installed
	$(CONVERT) $(EWT_TRAIN) --unpunctuated 0.3 --names PER=data/names/given_names.txt.gz+data/names/surnames.txt.gz \
		LOC=data/names/cities.txt.gz ORG=data/names/brands.txt.gz --output_file $(@D)/ewt.jsonl
	$(CONVERT) --input_files $(addprefix $(BTC)/,a.conll b.conll e.conll g.conll.gz) --handles join --output_file $(@D)/btc-whole.jsonl
	$(CONVERT) --input_files $(BTC)/h.conll --half first --handles join --output_file $(@D)/btc-half.jsonl
	$(CONVERT) $(SLUE_TRAIN) --output_file $(@D)/slue.jsonl
	$(CONVERT) $(SLUE_TRAIN) $(SLUE_NAMES) $(addsuffix =MISC,NORP LANGUAGE LAW EVENT PRODUCT WORK_OF_ART) '*=O' \
		--output_file $(@D)/slue-four.jsonl
	touch $@

# GermEval's train split is not to be had, so its test file is trained on, and its dev file serves as the test set.
runs/names/done: RECASED := --lower 0.85 --truecased 0.65 --unpunctuated 0.2
runs/names/done: | $(VENV)/dev-installed
	$(CONVERT) $(EWT_TRAIN) $(RECASED) --share 0.3 --without_entities 0.2 --output_file $(@D)/train-ewt.jsonl
	$(CONVERT) $(SLUE_TRAIN) $(SLUE_NAMES) '*=O' $(RECASED) --share 0.1 --output_file $(@D)/train-slue.jsonl
	$(CONVERT) --input_files $(BOSQUE)-train.iob2.gz $(RECASED) --language pt --contractions 0.5 --without_entities 0.3 \
		--output_file $(@D)/train-bosque.jsonl
	$(CONVERT) --input_files $(LABELLED)/germeval2014/NER-de-test.tsv.gz $(RECASED) --language de --share 0.6 \
		--without_entities 0.5 --rename PER=PER LOC=LOC ORG=ORG '*part=?' '*=O' --output_file $(@D)/train-germeval.jsonl
	$(CONVERT) --input_files $(BOSQUE)-dev.iob2.gz --lower 1 --truecased 1 --language pt --share 0.4 \
		--output_file $(@D)/dev-bosque.jsonl
	touch $@

include $(RECIPES)/measuring.mk
