# make demo    the tutorial's path, on made-up sites
# make test    pytest, ruff and mypy
# make webkb   the experiments of the thesis and of the 1998 paper
# make bench   speed and memory, beside the peers
#              (also bench-quality, -answers, -questions, -starter, -foil6 and -scale)
# make starter learn the starter model again
# make docs    rewrite the command reference

PYTHON ?= python3
OUT ?= out
BIN := .venv/bin
HT := bin/hypertools

.DELETE_ON_ERROR:
.SECONDARY:
.PHONY: demo env test docs clean starter bench bench-quality bench-answers bench-starter
.PHONY: bench-questions bench-foil6 bench-scale
.DEFAULT_GOAL := demo

# Environments. Results do not depend on their age, so targets name them as order-only.
ENV := .venv/installed
BENCH_ENV := .venv/installed-bench
TEST_ENV := .venv/installed-test

env: $(ENV)

$(ENV): setup.cfg
	test -x $(BIN)/python || $(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --editable .
	$(BIN)/python -m compileall -q src
	touch $@

.venv/installed-%: $(ENV)
	$(BIN)/python -m pip install --quiet --editable ".[$*]"
	touch $@

test: $(TEST_ENV)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/pytest --numprocesses=auto --dist=worksteal

docs: $(ENV)
	$(BIN)/python docs/write_reference.py > docs/commands.md

bench: $(BENCH_ENV)
	$(BIN)/python benchmarks/speed.py $(OUT)/bench

bench-quality bench-answers bench-questions bench-foil6 bench-scale: bench-%: $(BENCH_ENV)
	$(BIN)/python benchmarks/$*.py $(OUT)/bench

starter: $(ENV)
	$(BIN)/python benchmarks/starter.py $(OUT)/bench src/hypertools/rules/page-types.rules

bench-starter: $(ENV)
	$(BIN)/python benchmarks/starter.py $(OUT)/bench --measure

clean:
	rm -rf $(OUT)/demo $(OUT)/webkb $(OUT)/bench

include examples/demo.mk
include benchmarks/webkb.mk
