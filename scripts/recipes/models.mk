# The steps that make the bundled models; see docs/bundled-models.md. A step that was cut short resumes.
RECIPES := scripts/recipes
RUN := $(BIN)/python scripts
CONVERT := $(RUN)/convert_corpus.py
BTC := data/labelled/btc
GOLD := runs/ner-en-gold

.PHONY: truecaser-en ner-en punctuator-en

truecaser-en ner-en punctuator-en: %: runs/%/done
	$(RUN)/bundle.py --name $@ --model runs/$@

runs/truecaser-en/done: runs/truecaser-en-base/done
runs/punctuator-en/done: runs/punctuator-en-base/done
runs/ner-en-base/done: runs/ner-en-truecaser/done runs/ner-en-labels/done
runs/ner-en-names/done: runs/ner-en-base/done runs/ner-en-name-labels/done runs/name-vectors.txt $(GOLD)/done
runs/ner-en/done: runs/ner-en-names/done runs/truecaser-en/done

runs/truecaser-en-base/done runs/truecaser-en/done runs/ner-en-truecaser/done: runs/%/done: | $(VENV)/dev-installed
	$(RUN)/run_truecaser.py $(RECIPES)/$*.json
	touch $@

# The recipes' batches are for two processes. On a CPU, --multi_gpu only selects the launcher.
runs/punctuator-en-base/done runs/punctuator-en/done: runs/%/done: | $(VENV)/dev-installed
	OMP_NUM_THREADS=1 GLOO_SOCKET_IFNAME=lo $(BIN)/accelerate launch --multi_gpu --num_processes 2 --num_machines 1 \
		--main_process_ip 127.0.0.1 scripts/run_punctuator.py $(RECIPES)/$*.json
	touch $@

runs/ner-en-labels/done runs/ner-en-name-labels/done: runs/%/done: | $(VENV)/dev-installed
	$(RUN)/label_corpus.py $(RECIPES)/$*.json
	touch $@

runs/ner-en-base/done runs/ner-en-names/done runs/ner-en/done: runs/%/done: | $(VENV)/dev-installed
	$(RUN)/run_tagger.py $(RECIPES)/$*.json
	touch $@

runs/name-vectors.txt: | $(VENV)/dev-installed
	mkdir -p runs
	$(RUN)/name_vectors.py --text_files data/corpus/*.txt.xz --output_file $@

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
