# Needs only Python 3.11 or later, git and make. Everything is installed inside this folder.

PYTHON ?= $(shell for p in python3 python3.11 python3.12 python3.13 python; do \
	$$p -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null && echo $$p && break; done)
UV := .tools/bin/uv
BIN := .venv/bin
READY := .venv/.ready
DEMO := --root . --store .tools/demo.db

.PHONY: demo test lint format package

demo: $(READY)
	$(BIN)/engrain index $(DEMO)
	$(BIN)/engrain remember "The user wants short answers" --kind identity $(DEMO)
	$(BIN)/engrain remember "Knapsack packing must never do worse than greedy packing" $(DEMO)
	$(BIN)/engrain context "how does knapsack packing choose the items?" --budget 900 $(DEMO)

test: $(READY)
	$(BIN)/pytest -n 3 --dist worksteal

lint: $(READY)
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports --no-logo

format: $(READY)
	$(BIN)/ruff format
	$(BIN)/ruff check --fix

package: $(UV)
	$(UV) build --quiet

$(UV):
	@test -n "$(PYTHON)" || { echo "Python 3.11 or later was not found. Try: make PYTHON=/path/to/python"; exit 1; }
	$(PYTHON) -m venv .tools
	.tools/bin/python -m pip install --quiet --disable-pip-version-check uv

$(READY): pyproject.toml uv.lock | $(UV)
	$(UV) sync --quiet --frozen --python .tools/bin/python
	$(BIN)/python -m compileall -q src
	@touch $@
