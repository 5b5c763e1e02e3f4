PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
# mypy cannot follow the editable install's map from coattend.app to app/, so it gets links.
LINKS := build/links

.PHONY: serve test lint gpu-test

serve: $(VENV)/.serve-installed
	$(BIN)/coattend serve $(ARGS)

# Two processes share the cores, so no idle thread may spin.
test: $(VENV)/.test-installed
	OMP_WAIT_POLICY=passive $(BIN)/pytest --numprocesses 2 --dist loadfile $(ARGS)

lint: $(VENV)/.test-installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	mkdir -p $(LINKS)/coattend
	ln -sfn ../../../app ../../../model ../../../package/__init__.py $(LINKS)/coattend/
	MYPYPATH=$(LINKS) $(BIN)/mypy -p coattend

gpu-test: $(VENV)/.test-installed
	$(BIN)/pytest -m gpu
	$(BIN)/python benchmarks/gpu.py $(ARGS)

$(BIN)/pip:
	$(PYTHON) -m venv $(VENV)

$(VENV)/.serve-installed: pyproject.toml constraints.txt | $(BIN)/pip
	$(BIN)/pip install -c constraints.txt -e .
	touch $@

$(VENV)/.test-installed: pyproject.toml constraints.txt | $(BIN)/pip
	$(BIN)/pip install -c constraints.txt -e '.[test]'
	touch $@ $(VENV)/.serve-installed
