# The taggers' training data, brought to each one's types and conventions; see docs/bundled-models.md.
LABELLED := data/labelled
BTC := $(LABELLED)/btc
SLUE := --input_files $(LABELLED)/slue_voxpopuli/slue-voxpopuli_fine-tune.tsv.gz --text_column normalized_text
FEW_NERD := --input_files $(LABELLED)/few_nerd/part.conll.gz
MULTICONER := --input_files $(LABELLED)/multiconer2_en/train.conll.gz
SPEECH := --input_files runs/labels-speech/*.jsonl
PROSE := --input_files runs/labels-prose/*.jsonl
CALLS_DEV := --input_files runs/labels-calls-dev/*.jsonl --unpunctuated 1
PEOPLE := data/names/given_names.txt.gz+data/names/surnames.txt.gz
ORGANISATIONS := data/names/companies_us_listed.txt.gz
PLACES := data/names/cities.txt.gz

FROM_ONTONOTES := --articles the --drop_possessives --rename PERSON=PER GPE=LOC LOC=LOC FAC=LOC ORG=ORG NORP=MISC \
	LANGUAGE=MISC LAW=MISC EVENT=MISC PRODUCT=MISC WORK_OF_ART=MISC '*=O'
MULTICONER_PEOPLE := Artist Athlete Cleric OtherPER Politician Scientist SportsManager
MULTICONER_PLACES := HumanSettlement Facility OtherLOC Station

# Section F of the Broad Twitter Corpus is its test set, and the second half of H its dev set. The second half of SLUE's
# fine-tune split is ner-en's dev set. Few-NERD marks no nationalities, so its MISC is left open and not taught.
runs/ner-data/done: OUT := --output_file runs/ner-data
runs/ner-data/done: runs/labels-speech/done runs/labels-prose/done runs/labels-prose-conll/done runs/labels-calls-dev/done
	$(CONVERT) --input_files $(BTC)/a.conll $(BTC)/b.conll $(BTC)/e.conll $(BTC)/g.conll.gz --handles join \
		$(OUT)/btc-train-abeg.jsonl
	$(CONVERT) --input_files $(BTC)/h.conll --half first --handles join $(OUT)/btc-train-h.jsonl
	$(CONVERT) --input_files $(BTC)/h.conll --half second --handles join $(OUT)/btc-dev.jsonl
	$(CONVERT) $(SLUE) $(FROM_ONTONOTES) --half first $(OUT)/slue-train.jsonl
	$(CONVERT) $(SLUE) $(FROM_ONTONOTES) --half second $(OUT)/slue-dev.jsonl
	$(CONVERT) $(FEW_NERD) --share 0.15 --unpunctuated 0.1 --rename 'person_*=PER' 'location_*=LOC' 'organization_*=ORG' \
		'building_*=LOC' 'art_*=?' 'event_*=?' 'product_*=?' '*=O' 'organization_sportsleague=?' $(OUT)/few-nerd.jsonl
	$(CONVERT) $(MULTICONER) --share 0.15 --rename $(addsuffix =PER,$(MULTICONER_PEOPLE)) \
		$(addsuffix =LOC,$(MULTICONER_PLACES)) ORG=ORG \
		'*Corp=ORG' '*GRP=ORG' '*Manufacturer=ORG' '*Work=?' 'Software=?' 'Vehicle=?' 'OtherPROD=?' '*=O' \
		$(OUT)/multiconer.jsonl
	$(CONVERT) $(PROSE) $(FROM_ONTONOTES) --agree_with runs/labels-prose-conll/*.jsonl $(OUT)/model-labelled-prose.jsonl
	$(CONVERT) --input_files runs/ner-data/model-labelled-prose.jsonl --unpunctuated 0.2 \
		--names PER=$(PEOPLE) ORG=$(ORGANISATIONS) LOC=$(PLACES) $(OUT)/model-labelled-swapped.jsonl
	$(CONVERT) $(SPEECH) $(FROM_ONTONOTES) --share 0.4 --unpunctuated 0.75 --spelled_numbers 0.2 --join_words 60 \
		$(OUT)/model-labelled-speech.jsonl
	$(CONVERT) $(CALLS_DEV) $(FROM_ONTONOTES) $(OUT)/calls-dev.jsonl
	touch $@

runs/entities-data/done: OUT := --output_file runs/entities-data
runs/entities-data/done: runs/labels-speech/done runs/labels-prose/done runs/labels-calls-dev/done
	$(CONVERT) $(SPEECH) --unpunctuated 0.9 --spelled_numbers 0.1 $(OUT)/model-labelled-speech-1.jsonl
	$(CONVERT) $(SPEECH) --unpunctuated 0.5 --spelled_numbers 0.5 --join_words 80 --seed 1 \
		--names PERSON=$(PEOPLE) ORG=$(ORGANISATIONS) $(OUT)/model-labelled-speech-2.jsonl
	$(CONVERT) $(PROSE) --unpunctuated 0.3 --spelled_numbers 0.2 $(OUT)/model-labelled-prose.jsonl
	$(CONVERT) $(SLUE) --half first $(OUT)/slue-train.jsonl
	$(CONVERT) $(SLUE) --half second $(OUT)/slue-dev.jsonl
	$(CONVERT) $(subst fine-tune,dev,$(SLUE)) $(OUT)/slue-test.jsonl
	$(CONVERT) $(CALLS_DEV) $(OUT)/calls-dev.jsonl
	touch $@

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
	touch $@

runs/calls-test.jsonl: runs/labels-calls-test/done
	$(CONVERT) --input_files runs/labels-calls-test/*.jsonl --unpunctuated 1 --output_file $@
