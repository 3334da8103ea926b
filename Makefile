PYTHON ?= python$(shell cat .python-version)
BIN := .venv/bin
INSTALL := install --quiet --constraint constraints.txt

# The tests start Python hundreds of times, and each start would compile every module again.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo test lint

demo: .venv/demo.installed
	$(BIN)/streamseek demo

test: .venv/dev.installed
	$(BIN)/python scripts/install_test_tools.py
	$(BIN)/pytest --numprocesses 6 --dist loadgroup

lint: .venv/dev.installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache

$(BIN)/pip:
	$(PYTHON) -m venv .venv

.venv/demo.installed: pyproject.toml constraints.txt | $(BIN)/pip
	$(BIN)/pip $(INSTALL) --editable '.[demo]'
	touch $@

# uv is many times faster, which matters for PyTorch.
.venv/dev.installed: pyproject.toml constraints.txt | $(BIN)/pip
	$(BIN)/pip $(INSTALL) uv
	$(BIN)/uv pip $(INSTALL) --python $(BIN)/python --editable '.[dev]'
	touch $@
