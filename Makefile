PYTHON ?= python3
VENV := .venv
BIN := $(VENV)/bin
INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check -c constraints.txt

.PHONY: run test test-lowest lint dist bench clean

run: $(VENV)/.app
	@$(BIN)/scheduler

test: $(VENV)/.test
	$(BIN)/python -m pytest -q -n auto

# With each dependency at its lower bound in pyproject.toml.
test-lowest:
	$(PYTHON) -m venv --clear $(VENV)-lowest
	$(PYTHON) scripts/lowest_versions.py > $(VENV)-lowest/constraints.txt
	$(VENV)-lowest/bin/pip install --quiet -c $(VENV)-lowest/constraints.txt -e '.[test,postgres]'
	$(VENV)-lowest/bin/python -m pytest -q -n auto

dist:
	PYTHON=$(PYTHON) scripts/check_package.sh

lint: $(VENV)/.lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# In an environment of its own, with the product installed as its users install it.
bench:
	$(PYTHON) -m venv $(VENV)-bench
	$(VENV)-bench/bin/python -m pip install --quiet --disable-pip-version-check -c constraints.txt '.[bench,postgres]'
	$(VENV)-bench/bin/python -m benchmarks $(ONLY)

clean:
	rm -rf $(VENV) $(VENV)-bench $(VENV)-lowest dist

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Python 3.11 or later is needed: make PYTHON=python3.11")'
	$(PYTHON) -m venv $(VENV)

$(VENV)/.app: pyproject.toml constraints.txt | $(BIN)/pip
	$(INSTALL) -e .
	@touch $@

$(VENV)/.test: pyproject.toml constraints.txt | $(BIN)/pip
	$(INSTALL) -e '.[test,postgres]'
	@touch $@

$(VENV)/.lint: pyproject.toml constraints.txt | $(BIN)/pip
	$(INSTALL) -e '.[lint,postgres]'
	@touch $@
