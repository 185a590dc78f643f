# The steps that make the bundled models; see docs/bundled-models.md. A step that was cut short resumes.
RECIPES := scripts/recipes
RUN := $(BIN)/python scripts
CONVERT := $(RUN)/prepare_data.py convert
BTC := data/labelled/btc
EWT_DEV := data/labelled/uner_en_ewt/en_ewt-ud-dev.iob2.gz
GOLD := runs/ner-en-gold

TAGGERS := ner-en-base ner-en-names ner-en-first ner-en entities-en wnut-first-round
TRUECASERS := truecaser-en-base truecaser-en-phrases truecaser-en ner-en-truecaser
SPACY_LABELS := labels-speech labels-prose labels-calls-dev labels-calls-test
# A Python that has en_core_web_trf.
SPACY_PYTHON ?= runs/spacy/bin/python
done = $(patsubst %,runs/%/done,$(1))

.PHONY: truecaser-en ner-en entities-en punctuator-en

truecaser-en: runs/truecaser-en/done
	$(RUN)/bundle.py calibrate --model runs/$@ --output_dir runs/$@-calibrated --lower_odds 1.5 --share_power 0.8
	$(RUN)/bundle.py install --name $@ --model runs/$@-calibrated

punctuator-en: %: runs/%/done
	$(RUN)/bundle.py install --name $@ --model runs/$@

ner-en entities-en: %: runs/%/done
	$(RUN)/bundle.py install --name $@ --model runs/$@ --table_rounding 4
	$(RUN)/bundle.py fit-redaction --model $@ --files $(EWT_DEV)
	$(RUN)/bundle.py fit-hints --model $@ --files $(EWT_DEV)

runs/truecaser-en-phrases/done: runs/truecaser-en-base/done
runs/truecaser-en/done: runs/truecaser-en-phrases/done runs/records.txt
runs/punctuator-en/done: runs/punctuator-en-base/done
runs/ner-en-base/done: $(call done,ner-en-truecaser ner-en-labels)
runs/ner-en-names/done: $(call done,ner-en-base ner-en-name-labels) runs/name-vectors.txt $(GOLD)/done
runs/ner-en-first/done: $(call done,ner-en-names truecaser-en-phrases)
runs/ner-en/done: $(call done,ner-en-first truecaser-en ner-data)
runs/entities-en/done: $(call done,ner-en-first truecaser-en entities-data)
runs/wnut-first-round/done: $(call done,ner-en wnut-data)

$(call done,$(TRUECASERS)): runs/%/done: | $(VENV)/dev-installed
	$(RUN)/run_truecaser.py $(RECIPES)/$*.json
	touch $@

runs/records.txt: | $(VENV)/dev-installed
	$(RUN)/prepare_data.py records --name_files data/names/*.gz data/names/corpora/*.gz --output_file $@ --lines 90000

$(call done,$(SPACY_LABELS)): runs/%/done: | $(VENV)/dev-installed
	$(RUN)/prepare_data.py label $(RECIPES)/$*.json --spacy_python $(SPACY_PYTHON)
	touch $@

# The recipes' batches are for two processes. On a CPU, --multi_gpu only selects the launcher.
runs/punctuator-en-base/done runs/punctuator-en/done: runs/%/done: | $(VENV)/dev-installed
	OMP_NUM_THREADS=1 GLOO_SOCKET_IFNAME=lo $(BIN)/accelerate launch --multi_gpu --num_processes 2 --num_machines 1 \
		--main_process_ip 127.0.0.1 scripts/run_punctuator.py $(RECIPES)/$*.json
	touch $@

$(call done,ner-en-labels ner-en-name-labels labels-prose-conll): runs/%/done: | $(VENV)/dev-installed
	$(RUN)/prepare_data.py label $(RECIPES)/$*.json
	touch $@

$(call done,$(TAGGERS)): runs/%/done: | $(VENV)/dev-installed
	$(RUN)/run_tagger.py $(RECIPES)/$*.json
	touch $@

runs/name-vectors.txt: | $(VENV)/dev-installed
	mkdir -p runs
	$(RUN)/prepare_data.py name-vectors --text_files data/corpus/*.txt.xz --output_file $@

# Section F of the Broad Twitter Corpus is its test set, and the second half of H its dev set.
$(GOLD)/done: | $(VENV)/dev-installed
	$(CONVERT) --input_files $(BTC)/a.conll $(BTC)/b.conll $(BTC)/e.conll $(BTC)/g.conll.gz --handles join \
		--output_file $(GOLD)/btc-train-abeg.jsonl
	$(CONVERT) --input_files $(BTC)/h.conll --half first --handles join --output_file $(GOLD)/btc-train-h.jsonl
	$(CONVERT) --input_files $(BTC)/h.conll --half second --handles join --output_file $(GOLD)/btc-dev.jsonl
	$(CONVERT) --input_files data/labelled/slue_voxpopuli/slue-voxpopuli_fine-tune.tsv.gz --text_column normalized_text \
		--rename PERSON=PER GPE=LOC LOC=LOC FAC=LOC ORG=ORG NORP=MISC LANGUAGE=MISC 'LAW=?' 'EVENT=?' 'PRODUCT=?' \
		'WORK_OF_ART=?' '*=O' --articles the --half first --output_file $(GOLD)/slue-train.jsonl
	touch $@

include $(RECIPES)/tagger-data.mk $(RECIPES)/multi/steps.mk
