PYTHON ?= python3
BIN := .venv/bin
READY := .venv/.ready

.PHONY: demo test lint docs bench constraints

demo: $(READY)  ## Research the example note into demo/vault
	SOURCEBOOK_VAULT=demo/vault SOURCEBOOK_STATE=demo/state \
		$(BIN)/sourcebook research --file examples/note.md --source examples/library --yes

test: $(READY)  ## The tests that need no server or browser
	$(BIN)/pytest -q -n 2 --dist worksteal $(PYTEST_FLAGS)

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

docs: $(READY)  ## Regenerate the command and settings references
	$(BIN)/python -m scripts.reference

bench: $(READY)  ## Speed ratios; BENCH_FLAGS="--folder F --notes N" points them at your documents
	$(BIN)/python -m benchmarks.startup
	$(BIN)/python -m benchmarks.assistant
	$(BIN)/python -m benchmarks.speed $(BENCH_FLAGS)

constraints:  ## Pin the versions that are installed now
	$(BIN)/uv pip freeze --quiet --python $(BIN)/python --exclude-editable --exclude pip > constraints.txt

$(READY): pyproject.toml constraints.txt
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Python 3.11 or newer is needed: make PYTHON=python3.12")'
	test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --constraint constraints.txt uv
	$(BIN)/uv pip install --quiet --compile-bytecode --python $(BIN)/python --constraint constraints.txt --editable '.[dev]'
	touch $@
