# Each target sets up .venv by itself. It needs only Python 3.11 or later.
PYTHON ?= python3
CORES ?= 8
VENV ?= .venv
BIN := $(VENV)/bin

.PHONY: figures test lint benchmarks docs

figures: $(VENV)/.with-test
	$(BIN)/snakemake --cores $(CORES)

test: $(VENV)/.with-test
	$(BIN)/pytest --numprocesses auto

lint: $(VENV)/.with-lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/snakefmt --check workflow
	$(BIN)/lint-imports
	$(BIN)/snakemake --lint

benchmarks: $(VENV)/.with-benchmarks
	$(BIN)/python benchmarks/run.py

# The gallery and the config reference in docs/, and the schemas in config/.
docs: figures
	$(BIN)/python docs/refresh.py

$(BIN)/python:
	$(PYTHON) -m venv $(VENV)

.PRECIOUS: $(VENV)/.with-%
$(VENV)/.with-%: pyproject.toml constraints.txt | $(BIN)/python
	$(BIN)/python -m pip install --quiet --constraint constraints.txt --editable '.[$*]'
	touch $@
