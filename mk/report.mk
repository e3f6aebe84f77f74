AXE_VERSION := 4.14.1
AXE := $(TOOLS)/axe/$(AXE_VERSION).installed
TEST_ALL_DEPS += $(AXE)

$(AXE):
	npm install --prefix $(TOOLS)/axe --no-audit --no-fund --no-save --ignore-scripts axe-core@$(AXE_VERSION)
	touch $@
