.PHONY: audit audit-sample

# Every mutation goes round the built-in tasks until 1,100 mutants are drawn.
# AUDIT_FLAGS=--resume plays only the pairs that have not passed yet, and
# AUDIT_FLAGS=--sample=0 plays every pair that applies.
audit: browser
	bin/forge audit builtin --mutations all --sample 1100 --min-pairs 1000 $(AUDIT_FLAGS)

AUDIT_SEED ?= 1

audit-sample: browser
	bin/forge audit builtin --mutations all --sample 30 --min-pairs 27 --seed $(AUDIT_SEED)
