PYTHON ?= python3
PORT ?= 8000
BIN := .venv/bin
LOCK := uv pip compile --quiet --universal --python-version 3.11 --custom-compile-command "make lock" pyproject.toml

.PHONY: run test test-deploy lint bench lock

run: .venv/runtime.stamp
	$(BIN)/reslice serve --port $(PORT)

test: .venv/dev.stamp
	$(BIN)/pytest

test-deploy: .venv/deploy.stamp
	$(BIN)/pytest -m deploy

lint: .venv/dev.stamp
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: .venv/dev.stamp
	$(BIN)/python -m benchmarks

# Needs uv. Existing pins stay; delete a lock file to upgrade it.
lock:
	$(LOCK) --output-file requirements/runtime.txt
	$(LOCK) --group dev --constraints requirements/runtime.txt --no-annotate --output-file requirements/dev.txt
	$(LOCK) --group deploy --constraints requirements/dev.txt --no-annotate --output-file requirements/deploy.txt

$(BIN)/pip:
	$(PYTHON) -m venv .venv

.venv/%.stamp: requirements/%.txt pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --requirement $< --editable .
	touch $@
