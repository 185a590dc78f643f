PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check --constraint constraints.txt --editable

.PHONY: demo test test-accurate lint

demo: $(VENV)/core-installed
	cat docs/speech.txt
	$(BIN)/hf-truecase punctuate docs/speech.txt
	$(BIN)/hf-truecase truecase docs/sample.txt
	$(BIN)/hf-truecase tag docs/sample.txt

# Without cached bytecode, each process that a test starts would compile torch again.
test: $(VENV)/dev-installed
	PYTHONDONTWRITEBYTECODE= $(BIN)/python -m pytest --numprocesses 2 --dist loadscope

# It downloads the accurate models' bases. The other tests' settings are left out, as they forbid that.
test-accurate: $(VENV)/dev-installed
	$(BIN)/python -m pytest --noconftest tests/real_bases/check_accurate.py

lint: $(VENV)/dev-installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache

include scripts/recipes/models.mk

$(BIN)/python:
	$(PYTHON) -m venv $(VENV)

$(VENV)/core-installed: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) .
	touch $@

# Compiling all that the tests never import would take a minute.
$(VENV)/dev-installed: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) '.[dev]' --no-compile
	touch $@ $(VENV)/core-installed
