# `make demo`, `make check` and `make test` each install what they need first.

PYTHON ?= python3
DEMO ?= piano
ARGS ?=

BIN := .venv/bin

# The extras of setup.py that a target installs.
EXTRAS := ros vision voice robots learn sheet midi mcp test lint
demo: EXTRAS := ros \
	$(if $(filter piano,$(DEMO)),sheet) \
	$(if $(filter --midi-in% --midi-out-port%,$(ARGS)),midi) \
	$(if $(filter teleop sandbox,$(DEMO)),vision) \
	$(if $(filter sandbox,$(DEMO))$(filter --voice% --microphone%,$(ARGS)),voice) \
	$(if $(filter --policy%,$(ARGS)),learn) \
	$(if $(filter --robot% --world%,$(ARGS)),robots)
# The page's linters and browser tests are left out of a demo too.
NPM_TOOLS := include
demo: NPM_TOOLS := omit

# The venv has a ROS of its own, which a sourced ROS install or another venv would shadow.
unexport PYTHONPATH _ROS_WHEELS_BOOTSTRAP_COMPLETE
ifdef ROS_DISTRO
unexport AMENT_PREFIX_PATH LD_LIBRARY_PATH RMW_IMPLEMENTATION
endif

.PHONY: demo setup check test lint test-python test-page urdf reference pins system page packages
.NOTPARALLEL:

demo: setup
	$(BIN)/robolab $(DEMO) $(ARGS)

# Compiled here, or each node would do it at every start where Python is told to write no bytecode.
setup: system page packages
	@$(BIN)/python -m compileall -q robolab_ros
	@$(BIN)/python -m robolab_ros.compiled

check: setup
	$(MAKE) --no-print-directory lint
	$(BIN)/pytest -q --numprocesses 2 --dist loadfile -m 'not slow'

test: setup
	scripts/system-packages test
	$(MAKE) --no-print-directory lint test-python test-page

lint:
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/lint-imports
	$(BIN)/mypy
	PATH="$(CURDIR)/$(BIN):$$PATH" npm --prefix web run --silent lint

test-python:
	$(BIN)/pytest -q --numprocesses 2 --dist loadfile --durations 15

test-page:
	PATH="$(CURDIR)/$(BIN):$$PATH" npm --prefix web test

urdf:
	$(BIN)/python -m robolab_ros.models.catalogue urdf

reference:
	$(BIN)/python -m robolab_ros.graph.reference docs/reference.md
	$(BIN)/python scripts/api_page.py > docs/api.md

# Names with no ros- prefix and no wheel of their own are ROS's packages inside the ros- wheels.
pins:
	$(BIN)/pip list --format freeze --exclude robolab_ros --exclude pip --exclude setuptools --exclude wheel \
		| grep -Ev '^(rclpy|rcutils|rmw_|rosidl_|[a-z_]+_(msgs|srvs|interfaces)=)' > constraints.txt

system:
	@PYTHON=$(PYTHON) scripts/system-packages run $(EXTRAS)

page:
	@if ! command -v npm >/dev/null; then echo "npm is missing, so the page and the piano samples are left out"; \
	else $(MAKE) --no-print-directory --silent web/node_modules/.$(NPM_TOOLS)-dev && npm --prefix web run --silent build; fi

web/node_modules/.%-dev: web/package-lock.json
	npm --prefix web ci --$*=dev --ignore-scripts --no-audit --no-fund
	touch $@ web/node_modules/.omit-dev

# A file in .venv stands for each extra, and those that are missing or stale are installed in one go.
STALE = $(foreach extra,$(EXTRAS),$(shell \
	test .venv/.with-$(extra) -nt setup.py -a .venv/.with-$(extra) -nt constraints.txt || echo $(extra)))

packages: $(BIN)/pip
	@set -- $(STALE); test $$# = 0 || { echo "Installing Python packages for: $$*"; \
	$(BIN)/pip install --quiet --disable-pip-version-check --constraint constraints.txt \
		--editable ".[$$(echo $$* | tr ' ' ,)]" && for extra; do touch .venv/.with-$$extra; done; }

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.exit(None if sys.version_info[:2] in ((3, 11), (3, 12)) else \
		"The ROS wheels need Python 3.11 or 3.12. Name one, as in: make PYTHON=python3.12")'
	$(PYTHON) -m venv .venv
