PYTHON ?= python3
BIN := .venv/bin
STYLE ?= starry-night

.PHONY: run test lint

run: .venv/base
	$(BIN)/deepconvart paint "$(PHOTO)" --style "$(STYLE)" -o paintings/

test: lint
	tests/install-programs.sh
	$(BIN)/pytest

lint: .venv/dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

$(BIN)/pip:
	$(PYTHON) -m venv .venv

.venv/base: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --editable .
	touch $@

.venv/dev: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --editable '.[dev]'
	touch $@ .venv/base
