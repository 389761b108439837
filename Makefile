# Each target first creates .venv and installs what it needs, at the versions in constraints.txt.
PYTHON ?= python3
CONFIG ?= configs/ppo.yaml
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --constraint constraints.txt --editable

.PHONY: train serve test lint examples wheel

train: .venv/base
	$(BIN)/python train/selfplay.py --config $(CONFIG) $(ARGS)

serve: .venv/serve
	$(BIN)/euchre serve $(ARGS)

test: .venv/dev
	$(BIN)/python -m pytest -n 2

lint: .venv/examples
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

# The outside trainers and the notebooks.
examples: .venv/examples
	$(BIN)/python -m pytest -n 2 -m examples

# The built wheel, in a clean environment.
wheel: .venv/dev
	$(BIN)/python -m pytest -m wheel tests/test_install.py

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/base: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) .
	touch $@

.venv/serve: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) '.[serve]'
	touch $@

.venv/dev: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) '.[dev]'
	touch $@

.venv/examples: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) '.[dev,optuna,sb3,tianshou,torchrl,notebooks]'
	touch $@
