PYTHON ?= python3
BIN := .venv/bin

.PHONY: run test lint programs

run: .venv/base
	$(BIN)/deepconvart serve --open

test: lint
	$(BIN)/pytest

lint: .venv/dev node_modules/.package-lock.json
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	npx tsc
	npx prettier --check frontend

node_modules/.package-lock.json: package-lock.json | programs
	npm ci --no-audit --no-fund

programs:
	tests/install-programs.sh

$(BIN)/pip:
	$(PYTHON) -m venv .venv

.venv/base: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --editable .
	touch $@

.venv/dev: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --editable '.[dev]'
	touch $@ .venv/base
