# The vendors' current SDKs, whose types TestAllVendors checks requests against. They
# run on the examples' Python, where browser-use holds two of them at older versions.
VENDOR_SDKS := $(TOOLS)/vendor-sdks
VENDOR_SDK_VERSIONS := anthropic==2.25.0 google-genai==3.12.0 openai==3.76.1
TEST_ALL_DEPS += $(VENDOR_SDKS)/installed

.PHONY: lint-vendor-sdks

lint: lint-vendor-sdks

lint-vendor-sdks: $(EXAMPLES_DEPS)
	$(EXAMPLES_VENV)/bin/ruff check --no-cache --config examples/python/pyproject.toml internal/agents/model/testdata

$(VENDOR_SDKS)/installed: mk/vendor-sdks.mk
	rm -rf $(@D)
	python3 -m pip install --quiet --disable-pip-version-check --no-deps --no-compile --target $(@D) $(VENDOR_SDK_VERSIONS)
	touch $@
