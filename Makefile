PYTHON ?= python3
BIN := .venv/bin
LOCK := $(BIN)/uv pip compile pyproject.toml --quiet --no-header --no-annotate --python-version 3.11 --python-platform x86_64-manylinux_2_36

.PHONY: run test pytest lint programs deploy locks

run: .venv/base
	$(BIN)/deepconvart serve --open

TOOLS := programs .venv/dev node_modules/.package-lock.json

test: $(TOOLS)
	$(MAKE) --jobs 2 lint pytest

pytest: $(TOOLS)
	$(BIN)/pytest

lint: $(TOOLS)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	npx tsc
	npx prettier --check frontend

node_modules/.package-lock.json: package-lock.json
	npm ci --no-audit --no-fund

programs:
	tests/install-programs.sh

deploy: .venv/aws node_modules/.package-lock.json
	npx cdk bootstrap
	npx cdk deploy --all

# The images' pinned dependencies. The CPU image's are the CUDA image's, less CUDA.
locks: .venv/dev
	$(LOCK) --extra lambda -o functions/requirements/light.txt
	$(LOCK) --extra lambda --extra full -o functions/requirements/cuda.txt
	{ echo --extra-index-url https://download.pytorch.org/whl/cpu; \
	  sed -E '/^(nvidia|cuda|triton)/d; s/^torch.*/&+cpu/' functions/requirements/cuda.txt; } > functions/requirements/cpu.txt

$(BIN)/pip:
	$(PYTHON) -m venv .venv

.venv/base: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --editable .
	touch $@

.venv/aws: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --editable '.[aws]'
	touch $@ .venv/base

.venv/dev: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --no-compile --editable '.[dev]'
	touch $@ .venv/aws .venv/base
