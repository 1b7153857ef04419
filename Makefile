PYTHON ?= python3
VENV ?= .venv
BIN = $(VENV)/bin
TIRA = $(VENV)/tira

.PHONY: example test lint system-test benchmark figures submit lock

example: $(VENV)/.scoring
	$(BIN)/predictor predict examples/pairs out
	cat out/predictions.jsonl

test: $(VENV)/.testing
	$(BIN)/pytest

lint: $(VENV)/.testing
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

# The container, a Ray cluster and a browser. Needs root; see docs/development.md.
system-test: $(VENV)/.system $(TIRA)/.installed
	TIRA_BIN=$(abspath $(TIRA))/bin $(BIN)/pytest -m system

benchmark: $(VENV)/.testing
	$(BIN)/pip install --quiet --editable '.[benchmark]'
	$(BIN)/python -m benchmarks.speed $(SUITE)

figures: $(VENV)/.scoring
	$(BIN)/python -m benchmarks.accuracy $(SUITE)

submit: $(TIRA)/.installed
	PATH="$(abspath $(TIRA))/bin:$$PATH" python scripts/submit.py --year '$(YEAR)'

# Later soupsieve releases refuse Debian 12's Python, on which the container test builds.
lock:
	$(PYTHON) -m venv --clear $(VENV)/lock
	$(VENV)/lock/bin/pip install --quiet . 'soupsieve<3'
	$(VENV)/lock/bin/pip freeze --exclude predictor > requirements.lock

$(VENV)/.scoring: pyproject.toml requirements.lock
	$(PYTHON) -m venv $(VENV)
	$(BIN)/pip install --quiet --constraint requirements.lock --editable .
	touch $@

$(VENV)/.testing: $(VENV)/.scoring
	$(BIN)/pip install --quiet torch==2.13.0
	$(BIN)/pip install --quiet --constraint requirements.lock --editable '.[test]'
	touch $@

$(VENV)/.system: $(VENV)/.testing
	$(BIN)/pip install --quiet --constraint requirements.lock --editable '.[ray]' playwright
	touch $@

# TIRA's client has pins of its own.
$(TIRA)/.installed:
	$(PYTHON) -m venv $(TIRA)
	$(TIRA)/bin/pip install --quiet tira==0.0.207 pyyaml
	touch $@
