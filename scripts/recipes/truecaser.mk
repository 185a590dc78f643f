TRUECASERS := runs/truecaser-en-base runs/truecaser-en-phrases runs/truecaser-en

.PHONY: truecaser-en

truecaser-en: runs/truecaser-en/done
	$(RUN)/bundle.py calibrate --model runs/$@ --output_dir runs/$@-calibrated --lower_odds 1.5 --share_power 0.8
	$(RUN)/bundle.py install --name $@ --model runs/$@-calibrated

runs/truecaser-en-phrases/begun: runs/truecaser-en-base/done
runs/truecaser-en/begun: runs/truecaser-en-phrases/done runs/records.txt

$(TRUECASERS:=/begun): runs/%/begun: $(RECIPES)/%.json
	$(BEGIN)

$(TRUECASERS:=/done): runs/%/done: runs/%/begun | $(VENV)/dev-installed
	$(RUN)/run_truecaser.py $(RECIPES)/$*.json
	touch $@

runs/records.txt: $(RECIPES)/records.txt | $(VENV)/dev-installed
	$(RUN)/prepare_data.py records --name_files data/names/*.gz data/names/corpora/*.gz --output_file $@ --lines 90000
