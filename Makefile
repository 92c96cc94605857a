PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
READY := $(VENV)/.ready
BENCHMARKS ?= speed ledger running hooks serving dashboard readiness searching learning stress
# With a ledger and a cache of its own, so that nobody's history sways it.
SELF_CHECK := FIDELITY_HOME=$(VENV)/fidelity FIDELITY_URL= FIDELITY_DATABASE_URL= \
	$(BIN)/fidelity check --spec docs/promises.md --no-record

.PHONY: test lint promises proof test-peers demo bench clean

$(READY): pyproject.toml
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Fidelity needs Python 3.11 or later; try: make PYTHON=python3.12")'
	$(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install --quiet --editable '.[dev]'
	@touch $@

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

promises: $(READY)
	$(SELF_CHECK)

# Runs the whole suite in one process, and then blanks each promise's code in a copy.
proof: $(READY)
	$(SELF_CHECK) --knock-out --all

test: lint promises
	$(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist worksteal

test-peers: $(READY)
	$(BIN)/pytest -m peers

# The example holds false ticks, so the check is meant to exit 1.
demo: $(READY)
	@$(BIN)/fidelity check examples/bookshelf --spec tasks.md --no-record; test $$? -eq 1

# Each runs, whichever misses a target.
bench: $(READY)
	@missed=0; for name in $(BENCHMARKS); do $(BIN)/python bench/$$name.py || missed=1; done; exit $$missed

clean:
	rm -rf $(VENV) build dist
