.PHONY: rca-accuracy replay-accuracy

RCA_SEED ?= 2

# Each fails if its figures are below the targets in docs/rca.md.
rca-accuracy: browser
	go run ./internal/tools/rcaeval -failures 300 -seed $(RCA_SEED)

replay-accuracy: browser
	go run ./internal/tools/rcaeval -replays -seed $(RCA_SEED)
