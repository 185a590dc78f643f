# The steps that make the bundled models; see docs/bundled-models.md. A step that was cut short resumes.
RECIPES := scripts/recipes
RUN := $(BIN)/python scripts
CONVERT := $(RUN)/prepare_data.py convert
LABELLED := data/labelled
BTC := $(LABELLED)/btc
# A Python that has en_core_web_trf.
SPACY_PYTHON ?= runs/spacy/bin/python

# A training run resumes, but not from the checkpoints of another recipe, or of other input.
define BEGIN
	rm -rf $(@D)
	mkdir -p $(@D)
	touch $@
endef

include $(RECIPES)/truecaser.mk $(RECIPES)/en/steps.mk $(RECIPES)/multi/steps.mk $(RECIPES)/measuring.mk
