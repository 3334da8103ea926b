PYTHON ?= python3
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

# uv is many times faster. PyTorch is left to pip, whose configuration may name a build without CUDA.
.venv/dev.installed: pyproject.toml constraints.txt | $(BIN)/pip
	$(BIN)/pip $(INSTALL) --no-deps --no-compile uv torch
	$(BIN)/uv pip $(INSTALL) --python $(BIN)/python --editable '.[dev]'
	touch $@
