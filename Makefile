PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --constraint constraints.txt --editable
PYTEST := $(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist worksteal
ECOSYSTEM := .venv-ecosystem
LOWEST := .venv-lowest

.PHONY: demo test test-slow test-gpu test-ecosystem test-lowest lint docs bench notebooks animations

demo: .venv/.train
	$(BIN)/ghostgames demo

test: .venv/.dev
	$(PYTEST) -m "not slow"

# The second run checks array bounds in compiled code.
test-slow: .venv/.dev
	$(PYTEST) -m slow
	NUMBA_BOUNDSCHECK=1 $(PYTEST) -m boundscheck

# Needs a GPU, and a torch that was built for it. Pgx needs JAX's own GPU build.
test-gpu: .venv/.dev
	$(INSTALL) '.[cuda,bench]' 'jax[cuda13]'
	$(BIN)/python -c 'import ghostgames_env as gg; gg.load("casper").batch(1, device="cuda")'
	$(BIN)/pytest -m gpu
	$(BIN)/ghostgames bench --device cuda --repeats 3

# Other libraries' trainers, in an environment of their own: their pins conflict with ours.
test-ecosystem: $(ECOSYSTEM)/.installed
	$(ECOSYSTEM)/bin/pytest tests/ecosystem

# The quick tests, with the lowest version of each library that pyproject.toml allows.
test-lowest: .venv/.dev
	$(BIN)/uv venv --clear --python $(BIN)/python $(LOWEST)
	$(BIN)/uv pip install --python $(LOWEST) --resolution lowest-direct --editable '.[train,openspiel,data]'
	$(BIN)/uv pip install --python $(LOWEST) choix hypothesis moviepy pandas playwright polars pytest pytest-xdist pyyaml
	$(LOWEST)/bin/pytest --numprocesses auto --maxprocesses 4 --dist worksteal -m "not slow" \
		--ignore tests/integration/test_notebooks.py --ignore tests/integration/test_site.py

lint: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy --strict
	$(BIN)/lint-imports

# To read it with search: .venv/bin/mkdocs serve
docs: .venv/.docs
	$(BIN)/mkdocs build

bench: .venv/.bench
	$(BIN)/ghostgames bench --peers --scaling --start-up --repeats 5

# Stores the outputs of a run at full size. The small run compiles, so that no notice is stored.
notebooks: .venv/.dev
	-$(BIN)/pytest --quiet tests/integration/test_notebooks.py
	$(BIN)/jupyter execute --inplace notebooks/*.ipynb

animations: .venv/.dev
	rm -rf runs/animations
	$(BIN)/ghostgames match spooky_stairs greedy recurrent forgetful --games 1 --record 0 --out runs/animations/stairs
	$(BIN)/ghostgames replay runs/animations/stairs/game-0.json --out docs/spooky_stairs.gif --width 520
	$(BIN)/ghostgames match casper value heuristic expectimax runner --games 1 --no-luck --record 0 --out runs/animations/casper
	$(BIN)/ghostgames replay runs/animations/casper/game-0.json --out docs/casper.gif --width 520 --moves 200-280

$(BIN)/pip $(ECOSYSTEM)/bin/pip:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "ghostgames needs Python 3.11 or newer; name one with PYTHON=python3.11")'
	$(PYTHON) -m venv $(@:/bin/pip=)

.venv/.train: pyproject.toml constraints.txt | $(BIN)/pip
	$(INSTALL) '.[train]'
	@touch $@

.venv/.bench: pyproject.toml constraints.txt | $(BIN)/pip
	$(INSTALL) '.[bench]'
	@touch $@

.venv/.docs: pyproject.toml constraints.txt | $(BIN)/pip
	$(INSTALL) '.[docs]'
	@touch $@

.venv/.dev: pyproject.toml constraints.txt | $(BIN)/pip
	$(INSTALL) '.[train,openspiel,data,dev]'
	@touch $@ .venv/.train

$(ECOSYSTEM)/.installed: pyproject.toml tests/ecosystem/requirements.txt | $(ECOSYSTEM)/bin/pip
	$(ECOSYSTEM)/bin/python -m pip install --quiet --requirement tests/ecosystem/requirements.txt --editable '.[train,openspiel,data,ray]'
	@touch $@
