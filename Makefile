PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test lint docs

demo: $(BIN)/cubeline
	$(BIN)/cubeline run 16x16x10240

# Each worker has one core, so BLAS's threads would only contend.
test: export OPENBLAS_NUM_THREADS = 1
test: $(BIN)/cubeline
	$(BIN)/lit -sv tests
	$(BIN)/pytest -q -n auto

lint: $(BIN)/cubeline
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/basedpyright
	$(BIN)/lint-imports

docs: $(BIN)/cubeline
	$(BIN)/python docs/generate.py

# The simulator's inner loop is compiled, so a change to it needs a new install.
COMPILED := $(foreach types,$(wildcard runtime/timing/*.pxd),$(types) $(types:.pxd=.py))

$(BIN)/cubeline: pyproject.toml setup.py $(COMPILED)
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --editable '.[dev]'
	$(BIN)/python -m compileall -q compiler dialects passes runtime
	touch $@
