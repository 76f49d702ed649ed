# Needs Python 3.10 or later and a Rust toolchain. Everything else goes into .venv.
PYTHON ?= python3
VENV := $(CURDIR)/.venv
BIN := $(VENV)/bin
export VIRTUAL_ENV := $(VENV)
export PYO3_PYTHON := $(BIN)/python
# These watch threads, signals and memory, so no other test runs beside them.
ALONE := tests/test_threads.py tests/test_context.py

.PHONY: demo test lint docs format build peers

demo: build
	$(BIN)/python examples/demo.py

test: build $(VENV)/tools
	cargo test --release --locked
	$(BIN)/pytest --numprocesses 2 --dist worksteal $(addprefix --ignore ,$(ALONE))
	$(BIN)/pytest $(ALONE)

lint: build $(VENV)/tools
	cargo fmt --check
	cargo clippy --locked --all-targets --all-features -- -D warnings
	$(BIN)/ruff format --check
	$(BIN)/ruff check
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/python -m mypy.stubtest intdim._core --mypy-config-file pyproject.toml \
		--allowlist tests/stub-allowlist.txt

# Runs the worked examples too. The site starts at docs/_build/index.html.
docs: build $(VENV)/tools
	rm -rf docs/_build docs/gallery
	$(BIN)/sphinx-build --quiet --fail-on-warning docs docs/_build

format: $(VENV)/tools
	cargo fmt
	$(BIN)/ruff check --select I --fix
	$(BIN)/ruff format

build: $(VENV)/ready
	$(BIN)/maturin develop --release --locked

# The packages that the scripts in benches/ compare with.
peers: build
	$(BIN)/pip install --quiet --group peers

$(VENV)/ready: pyproject.toml
	test -x $(BIN)/python || $(PYTHON) -m venv $(VENV)
	$(BIN)/pip install --quiet 'pip>=25.1'
	$(BIN)/pip install --quiet --group build
	touch $@

$(VENV)/tools: $(VENV)/ready
	$(BIN)/uv pip install --quiet --group tools
	touch $@
