# Every target sets up what it needs, in .venv. Only Python 3.10 or later and a package index are required.

PYTHON ?= python3
VENV ?= .venv
PEERS ?= .peers
CORPORA ?= ../shared/corpora

export PATH := $(abspath $(VENV))/bin:$(PATH)
PIP_INSTALL = -m pip install --quiet --disable-pip-version-check

.PHONY: help demo test test-all lint models eval bench clean corpora

help: ## list the targets
	@sed -n 's/^\([a-z-]*\):.*## /make \1	/p' Makefile

demo: $(VENV)/installed ## turn a small invented dump into a table of incidents and a map, in build/demo
	@bash examples/demo.sh

test: $(VENV)/installed ## run the tests; ARGS go to pytest
	$(VENV)/bin/python -m pytest -q $(ARGS)

test-all: $(VENV)/installed-extras ## run the tests with those of Spark, the recipes and translation, which downloads a small model
	STFILTERS_TEST_MT=1 $(VENV)/bin/python -m pytest -q $(ARGS)

lint: $(VENV)/installed-dev ## check style and types
	$(VENV)/bin/ruff check
	$(VENV)/bin/ruff format --check
	$(VENV)/bin/mypy

models: corpora $(VENV)/installed-extras ## build the stale models from CORPORA=folder; ARGS name some, and --force builds them anyway
	$(VENV)/bin/python -m recipes.manifest build --corpora "$(CORPORA)" $(ARGS)

eval: corpora $(VENV)/installed ## measure accuracy on CORPORA=folder, and write it to docs/results.md; ARGS name the areas
	$(if $(ARGS),,$(VENV)/bin/python -m benchmarks.diamonds "$(CORPORA)" --write)
	$(VENV)/bin/python -m benchmarks.accuracy "$(CORPORA)" --write $(ARGS)

bench: corpora $(VENV)/installed $(PEERS)/installed ## measure speed and memory on CORPORA=folder, beside the peers, and write them to docs/results.md; ARGS=--help tells how to choose rows
	$(VENV)/bin/python -m benchmarks.speed "$(CORPORA)" --peers $(PEERS) --page --write $(ARGS)
	$(if $(ARGS),,$(VENV)/bin/python -m benchmarks.readers --write)

clean: ## remove the environments and build products
	rm -rf .venv .peers build dist *.egg-info

corpora:
	@test -d "$(CORPORA)" || { echo "no corpus folder at $(CORPORA); name one with CORPORA=folder" >&2; exit 1; }

$(VENV)/installed: setup.py $(wildcard bin/*)
	@echo "Installing stfilters in $(VENV) ..."
	@$(PYTHON) -m venv $(VENV)
	@$(VENV)/bin/python $(PIP_INSTALL) --editable '.[careful,test]'
	@touch $@

$(VENV)/installed-dev: $(VENV)/installed
	@$(VENV)/bin/python $(PIP_INSTALL) --editable '.[dev]'
	@touch $@

# torch is pinned so that a CPU build of it is taken where one is at hand, and not gigabytes of CUDA.
$(VENV)/installed-extras: $(VENV)/installed
	@$(VENV)/bin/python $(PIP_INSTALL) --editable '.[mt,recipes,spark]' torch==2.13.0
	@touch $@

$(PEERS)/installed: benchmarks/peers/install.sh
	PYTHON=$(PYTHON) bash benchmarks/peers/install.sh $(PEERS)
	@touch $@
