.PHONY: audit audit-sample

# Every mutation goes round the built-in tasks until 1,100 mutants are drawn.
# AUDIT_FLAGS=--resume plays only the pairs that have not passed yet, and
# AUDIT_FLAGS=--sample=0 plays every pair that applies.
audit: browser
	bin/forge audit builtin --mutations all --sample 1100 --min-pairs 1000 $(AUDIT_FLAGS)

AUDIT_SEED ?= 1

audit-sample: browser
	bin/forge audit builtin --mutations all --sample 30 --min-pairs 27 --seed $(AUDIT_SEED)

# Every mutation on the apps that this project did not write, with a table by app.
# Each folder of APPS is one app. Pairs that have passed are not played again.
.PHONY: audit-apps
APPS ?= $(wildcard examples/suites/*)

audit-apps: browser apps mopidy
	@rm -rf .forge/audit-apps
	@for app in $(APPS); do \
		bin/forge audit $$app --mutations all --trust --resume --out .forge/audit-apps/$$(basename $$app) $(AUDIT_FLAGS); \
		test $$? -le 1 || exit 1; \
	done
	@python3 bench/audit_table.py .forge/audit-apps/*/audit.json
