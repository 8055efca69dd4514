PYTHON ?= python3
BIN := .venv/bin
EVALCORE_LLM_FOLDER ?= .venv-llm

.PHONY: run setup test lint bench soak installs peers llm example screenshots

run: .venv/.app
	$(BIN)/evalcore serve

# Tests start hundreds of processes. Where Python saves no bytecode, each would compile it all again.
setup: .venv/.tools
	$(BIN)/python -m compileall -q evalcore
	$(BIN)/python -m tests.support.get_chromium

# Each worker has a core, and a model's second thread would only wait for it.
test: setup
	OMP_NUM_THREADS=1 $(BIN)/pytest -n 2 --dist loadfile

lint: .venv/.tools
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: setup
	$(BIN)/python -m benchmarks.first_start
	$(BIN)/python -m benchmarks.budgets
	$(BIN)/python -m benchmarks.answers
	$(BIN)/python -m benchmarks.growth
	$(BIN)/python -m benchmarks.traces
	$(BIN)/python -m benchmarks.review_speed --answers 10000
	$(BIN)/python -m benchmarks.review_speed --answers 100000
	test -z "$$EVALCORE_TEST_DATA" || $(BIN)/python -m benchmarks.review_speed --ragtruth
	$(BIN)/python -m benchmarks.report
	$(BIN)/python -m benchmarks.grading_meanwhile
	$(BIN)/python -m benchmarks.documents
	$(BIN)/python -m benchmarks.scans

soak: setup
	$(BIN)/pytest -s checks/soak

installs: setup
	$(BIN)/pytest checks/install

peers: setup
	$(BIN)/python checks/peer_formats/run.py
	$(BIN)/python checks/peer_targets/run.py
	$(BIN)/python checks/peer_traces/run.py

llm: .venv/.tools
	PYTHON=$(abspath $(BIN))/python bash checks/llm/install.sh "$(EVALCORE_LLM_FOLDER)"
	EVALCORE_LLM_FOLDER="$(EVALCORE_LLM_FOLDER)" $(BIN)/pytest -rP checks/llm

example: .venv/.app
	$(BIN)/python -m data.regenerate

screenshots: setup
	$(BIN)/python -m docs.screenshots

.venv/.app: requirements.txt pyproject.toml
	test -x $(BIN)/python || $(PYTHON) -m venv .venv
	$(BIN)/python install.py -r requirements.txt -e .
	touch $@

# uv compiles nothing, which would slow the first tests. A few packages hold files that do not compile.
.venv/.tools: .venv/.app tests/requirements.txt
	$(BIN)/python install.py -r requirements.txt -r tests/requirements.txt
	$(BIN)/python -m compileall -qq -j 0 .venv/lib || true
	touch $@
