PYTHON ?= python3
BIN := .venv/bin
INSTALLED := .venv/installed
FOLDERS := commands agents reports engine oracles sandboxes languages formats dockerfiles

.PHONY: install demo test lint benchmark

install: $(INSTALLED)

$(INSTALLED): pyproject.toml constraints.txt
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "modernize needs Python 3.11 or later: make PYTHON=python3.12")'
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --disable-pip-version-check --constraint constraints.txt --editable '.[dev]'
	$(BIN)/python -m compileall -q cli.py $(FOLDERS)
	@touch $@

demo: $(INSTALLED)
	@echo '== A port with a subtle fault'
	$(BIN)/modernize verify examples/water-bill --fail-fast; test $$? = 1
	@echo; echo '== The mended port'
	$(BIN)/modernize verify examples/water-bill --modern examples/water-bill/mended

test: $(INSTALLED)
	$(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist worksteal

# mypy and import-linter look for a folder that has the package's name.
lint: $(INSTALLED)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	mkdir -p .venv/typed && ln -sfn ../.. .venv/typed/modernize
	cd .venv/typed && ../bin/mypy --config-file ../../pyproject.toml --exclude /runners/ --module modernize.cli \
		$(addprefix --package modernize.,$(FOLDERS))
	cd sandboxes/runners/python && ../../../$(BIN)/mypy --strict --explicit-package-bases --cache-dir ../../../.mypy_cache *.py
	cd .venv/typed && ../bin/lint-imports ../../pyproject.toml

benchmark: $(INSTALLED)
	$(BIN)/python benchmarks/throughput.py
	$(BIN)/python benchmarks/probes.py
