PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --constraint constraints.txt --editable
PYTEST := $(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist loadgroup

.PHONY: demo test lint bench

demo: .venv/.train
	$(BIN)/ghostgames demo

# The second run checks array bounds in compiled code, with a cache of its own.
test: .venv/.dev
	$(PYTEST)
	NUMBA_BOUNDSCHECK=1 NUMBA_CACHE_DIR=.boundscheck_cache $(PYTEST) -m boundscheck

lint: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy --strict
	$(BIN)/lint-imports

bench: .venv/.dev
	$(BIN)/ghostgames bench --peers

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "ghostgames needs Python 3.11 or newer; name one with PYTHON=python3.11")'
	$(PYTHON) -m venv .venv

.venv/.train: pyproject.toml constraints.txt | $(BIN)/pip
	$(INSTALL) '.[train]'
	@touch $@

.venv/.dev: pyproject.toml constraints.txt | $(BIN)/pip
	$(INSTALL) '.[train,openspiel,dev]'
	@touch $@ .venv/.train
