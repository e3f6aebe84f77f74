# What TestAllWorkflow needs to check and run the example GitHub workflow.
TEST_ALL_DEPS += $(TOOLS)/workflow/bin/actionlint

$(TOOLS)/workflow/bin/actionlint:
	$(call conda-install,$(TOOLS)/workflow,'actionlint=1.7.12' 'shellcheck=0.11.0' 'gh=2.102.0')
