# Each target first creates .venv and installs what it needs, at the versions in constraints.txt.
PYTHON ?= $(if $(filter Windows_NT,$(OS)),python,python3)
CONFIG ?= configs/ppo.yaml
BIN := .venv/$(if $(filter Windows_NT,$(OS)),Scripts,bin)
INSTALL := $(BIN)/python -m pip install --quiet --constraint constraints.txt --editable
HAS_GPU := $(shell nvidia-smi -L 2>/dev/null | grep ^GPU)

.PHONY: train gpu serve test slow lint docs examples wheel

train: .venv/$(if $(HAS_GPU),gpu,base)
	$(BIN)/python train/selfplay.py --config $(CONFIG) $(ARGS)

# Checks the GPU's games against the CPU's, and times them and the main job.
gpu: .venv/gpu
	$(BIN)/euchre bench gpu

serve: .venv/serve
	$(BIN)/euchre serve $(ARGS)

test: .venv/dev
	$(BIN)/python -m pytest -n 2 --dist worksteal

# Learning and playing at length, ranks, clusters, the browser and a stand-in GPU.
slow: .venv/dev
	$(BIN)/python -m pytest -n 2 --dist worksteal -m slow

lint: .venv/examples
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

# The manual as a site, in site/. A broken link or a bad docstring fails it.
docs: .venv/examples
	NO_MKDOCS_2_WARNING=1 $(BIN)/mkdocs build

# The outside trainers and the notebooks.
examples: .venv/examples
	$(BIN)/python -m pytest -n 2 -m examples

# The built wheel and the tutorial, each in a clean environment.
wheel: .venv/dev
	$(BIN)/python -m pytest -m wheel tests/test_install.py

.venv/pyvenv.cfg:
	@$(PYTHON) -c 'import sys; sys.exit(None if (3, 11) <= sys.version_info < (3, 15) else "euchre-env needs Python 3.11 to 3.14, not %d.%d. Name another, as in: make PYTHON=python3.12" % sys.version_info[:2])'
	$(PYTHON) -m venv .venv

# On Linux, the usual torch brings CUDA's libraries whether or not there is a GPU.
.venv/torch: | .venv/pyvenv.cfg
ifdef TORCH_INDEX
	$(BIN)/python -m pip install --quiet --constraint constraints.txt --index-url $(TORCH_INDEX) torch
else
	@echo "Installing. On Linux, torch brings 2.6 GB of CUDA libraries: the README has lighter ways."
endif
	touch $@

.venv/base: pyproject.toml constraints.txt | .venv/torch
	$(INSTALL) .
	touch $@

.venv/gpu: pyproject.toml constraints.txt | .venv/torch
	$(INSTALL) '.[gpu]'
	touch $@

.venv/serve: pyproject.toml constraints.txt | .venv/torch
	$(INSTALL) '.[serve]'
	touch $@

.venv/dev: pyproject.toml constraints.txt | .venv/torch
	$(INSTALL) '.[dev]'
	touch $@

.venv/examples: pyproject.toml constraints.txt | .venv/torch
	$(INSTALL) '.[dev,docs,optuna,sb3,tianshou,torchrl,notebooks]'
	touch $@
