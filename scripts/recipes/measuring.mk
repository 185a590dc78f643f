# The data behind figures in docs/accuracy.md and docs/reproduction.md that no corpus holds as it is.
FEW_NERD := --input_files $(LABELLED)/few_nerd/part.conll.gz
MULTICONER := --input_files $(LABELLED)/multiconer2_en/train.conll.gz
MULTICONER_PEOPLE := Artist Athlete Cleric OtherPER Politician Scientist SportsManager
MULTICONER_PLACES := HumanSettlement Facility OtherLOC Station

runs/calls-dev.jsonl runs/calls-test.jsonl: runs/calls-%.jsonl: | $(VENV)/dev-installed
	$(RUN)/prepare_data.py label --text_files $(LABELLED)/earnings22/$*.txt.xz --words_per_file 0 \
		--teacher en_core_web_trf --spacy_python $(SPACY_PYTHON) --output_dir runs/calls-$*
	$(CONVERT) --input_files runs/calls-$*/*.jsonl --unpunctuated 1 --output_file $@

# SLUE's dev split serves as a test set, and plays no part in choosing models.
runs/slue-test.jsonl: | $(VENV)/dev-installed
	$(CONVERT) --input_files $(LABELLED)/slue_voxpopuli/slue-voxpopuli_dev.tsv.gz --text_column normalized_text \
		--output_file $@

# WNUT17 marks no nationalities or events, and splits the @ off a handle in its test set.
runs/wnut-data/done: OUT := --output_file runs/wnut-data
runs/wnut-data/done: | $(VENV)/dev-installed
	$(CONVERT) $(FEW_NERD) --share 0.08 --seed 1 --rename 'person_*=person' 'location_*=location' 'building_*=location' \
		organization_company=corporation 'organization_media*=corporation' 'organization_*=group' 'art_*=creative-work' \
		product_game=creative-work 'product_*=product' '*=O' $(OUT)/few-nerd.jsonl
	$(CONVERT) $(MULTICONER) --share 0.5 --rename $(addsuffix =person,$(MULTICONER_PEOPLE)) \
		$(addsuffix =location,$(MULTICONER_PLACES)) ORG=group '*GRP=group' '*Corp=corporation' \
		'*Manufacturer=corporation' '*Work=creative-work' Software=product Vehicle=product OtherPROD=product '*=O' \
		$(OUT)/multiconer.jsonl
	$(CONVERT) --input_files $(BTC)/a.conll $(BTC)/b.conll $(BTC)/h.conll --share 0.4 --handles split \
		--rename PER=person LOC=location 'ORG=?' $(OUT)/btc.jsonl
	$(CONVERT) --input_files $(LABELLED)/wnut17/wnut17train.conll.gz --handles split $(OUT)/wnut-train.jsonl
	$(CONVERT) --input_files $(LABELLED)/wnut17/wnut17train.conll.gz --handles split --without_entities 0.05 \
		$(OUT)/with-entities.jsonl
	touch $@

runs/wnut-first-round/begun: runs/wnut-data/done
