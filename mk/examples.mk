EXAMPLES_VENV := $(TOOLS)/examples-venv
# Several JavaScript clients need a newer Node.js than Debian has.
EXAMPLES_NODE := $(TOOLS)/node/bin
EXAMPLES_DEPS := $(EXAMPLES_VENV)/installed examples/javascript/node_modules/.package-lock.json
TEST_ALL_DEPS += examples

.PHONY: examples lint-examples
STAND_IN := internal/agents/cdp/standin

# None of these packages downloads a browser.
examples: $(EXAMPLES_DEPS)
	@command -v chromedriver >/dev/null || sh scripts/apt-install.sh --no-install-recommends chromium-driver

lint: lint-examples

lint-examples: $(EXAMPLES_DEPS) node_modules/.package-lock.json
	$(EXAMPLES_VENV)/bin/ruff check --no-cache examples/python
	$(EXAMPLES_VENV)/bin/ruff format --no-cache --check examples/python
	$(EXAMPLES_VENV)/bin/mypy --config-file examples/python/pyproject.toml --cache-dir $(TOOLS)/mypy-cache examples/python
	$(EXAMPLES_VENV)/bin/ruff check --no-cache --config examples/python/pyproject.toml bench scripts examples/suites $(STAND_IN)
	$(EXAMPLES_VENV)/bin/mypy --strict --ignore-missing-imports --allow-subclassing-any --cache-dir $(TOOLS)/mypy-cache bench scripts examples/suites $(STAND_IN)
	npx tsc -p examples/javascript
	npx eslint examples/javascript

$(EXAMPLES_VENV)/installed: examples/python/requirements.txt
	python3 -m venv $(EXAMPLES_VENV)
	$(EXAMPLES_VENV)/bin/pip install --quiet --no-compile -r $<
	touch $@

examples/javascript/node_modules/.package-lock.json: examples/javascript/package-lock.json | $(EXAMPLES_NODE)/node
	cd examples/javascript && PATH="$(EXAMPLES_NODE):$$PATH" npm ci --ignore-scripts --no-audit --no-fund

$(EXAMPLES_NODE)/node:
	$(call conda-install,$(TOOLS)/node,'nodejs=24')
