PYTHON ?= python3
VENV := .venv
BIN := $(VENV)/bin
INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check -c constraints.txt
# Tests start the program thousands of times, which without bytecode takes far longer.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: run test test-quick test-lowest test-old-sqlite lint dist bench trial trial-machine clean
.PHONY: test-old-cli soak promises kubernetes

run: $(VENV)/.app
	@$(BIN)/scheduler

test: $(VENV)/.test
	$(BIN)/python -m pytest -q -n auto

# What needs no server, child process or app, and a smoke test of each.
test-quick: $(VENV)/.test
	$(BIN)/python -m pytest -q -n auto -m quick

# With each dependency at its lower bound in pyproject.toml.
test-lowest:
	$(PYTHON) -m venv --clear $(VENV)-lowest
	$(PYTHON) scripts/lowest_versions.py > $(VENV)-lowest/constraints.txt
	$(VENV)-lowest/bin/pip install --quiet -c $(VENV)-lowest/constraints.txt -e '.[test,postgres,serve]'
	$(VENV)-lowest/bin/python -m pytest -q -n auto

# With the oldest SQLite that is supported, from conda-forge. `TESTS` narrows it. The system's
# library is loaded second, for the functions that Python links to and the old one lacks.
OLD_SQLITE := $(CURDIR)/$(VENV)-sqlite/lib/libsqlite3.so.0
SYSTEM_SQLITE = $(shell $(BIN)/python -c 'import sqlite3; print(next(l.split()[-1] for l in open("/proc/self/maps") if "libsqlite3" in l))')
test-old-sqlite: $(VENV)/.test $(OLD_SQLITE)
	export LD_PRELOAD="$(OLD_SQLITE) $(SYSTEM_SQLITE)" && \
	$(BIN)/python -c 'import sqlite3; assert sqlite3.sqlite_version_info[:2] == (3, 34)' && \
	$(BIN)/python -m pytest -q -k 'not postgres' $(or $(TESTS),-n auto)

$(OLD_SQLITE):
	micromamba create --yes --quiet --prefix $(CURDIR)/$(VENV)-sqlite --channel conda-forge sqlite=3.34

# Kubernetes' own programs, from conda-forge. Without them, here or on the PATH, its tests are skipped.
KUBERNETES := kubernetes-server=1.34.3 kubernetes-client=1.34.3 kubernetes-node=1.34.3 etcd=3.4.16
kubernetes: $(VENV)-kubernetes/bin/kubectl
$(VENV)-kubernetes/bin/kubectl:
	micromamba create --yes --quiet --prefix $(CURDIR)/$(VENV)-kubernetes --channel conda-forge $(KUBERNETES)

# The command-line tests of version 0.1, against this program. It needs the git history.
test-old-cli: $(VENV)/.test
	$(BIN)/python -m scripts.run_old_tests -q -rfx $(or $(TESTS),-n auto)

# For a release: this version's kept store, and its new names among those that are promised.
promises: $(VENV)/.test
	$(BIN)/python -m scripts.keep_store
	$(BIN)/python -m scripts.promise_names

dist:
	PYTHON=$(PYTHON) scripts/check_package.sh

# vulture is told of the screens that are opened by name. It does not see the tests, so code that
# only they use counts as dead.
lint: $(VENV)/.lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	sed -nE 's/.*"[a-z_.]+:([A-Za-z_]+)",$$/\1/p' screens/routes.py screens/home.py > $(VENV)/opened_by_name.py
	$(BIN)/vulture scheduler_tui screens storage $(VENV)/opened_by_name.py

# In an environment of its own, with the product installed as its users install it.
bench:
	$(PYTHON) -m venv $(VENV)-bench
	$(VENV)-bench/bin/python -m pip install --quiet --disable-pip-version-check -c constraints.txt '.[bench,postgres]'
	$(VENV)-bench/bin/python -m benchmarks $(if $(ROUNDS),--rounds $(ROUNDS)) $(ONLY)

# The long crash trial: on SQLite, on PostgreSQL, and on PostgreSQL across a network.
DELAY ?= 2
trial: $(VENV)/.test
	$(BIN)/python -m tests.trial --long
	$(BIN)/python -m tests.trial --long --postgres
	$(BIN)/python -m tests.trial --long --delay $(DELAY)

# A real daemon under a steady mix of every feature. It fails if anything grows.
MINUTES ?= 60
soak: $(VENV)/.test
	$(BIN)/python -m tests.soak --minutes $(MINUTES)

# The product on Debian under qemu. It needs root, mmdebstrap, micromamba and qemu-system-x86.
# `ONLY` names files in tests/machine/checks, as in ONLY="cron system".
trial-machine: $(VENV)/.test $(if $(filter kubernetes,$(or $(ONLY),kubernetes)),kubernetes)
	$(BIN)/python -m pytest -v --timeout 0 \
		$(if $(ONLY),$(ONLY:%=tests/machine/checks/%.py),tests/machine/checks/*.py)

clean:
	rm -rf $(VENV) $(VENV)-bench $(VENV)-lowest $(VENV)-sqlite $(VENV)-kubernetes dist

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Python 3.11 or later is needed: make PYTHON=python3.11")'
	$(PYTHON) -m venv $(VENV)

$(VENV)/.app: pyproject.toml constraints.txt | $(BIN)/pip
	$(INSTALL) -e .
	@touch $@

$(VENV)/.test: pyproject.toml constraints.txt | $(BIN)/pip
	$(INSTALL) -e '.[test,postgres,serve]'
	@touch $@

$(VENV)/.lint: pyproject.toml constraints.txt | $(BIN)/pip
	$(INSTALL) -e '.[lint,postgres,serve]'
	@touch $@
