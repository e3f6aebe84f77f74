.PHONY: rca-accuracy replay-accuracy

RCA_SEED ?= 2
RCA_FAILURES ?= 300
# Folders of tasks to plant in, whose commands are run. The default is the built-in suite.
RCA_TASKS ?=

# Each fails if its figures are below the targets that rcaeval sets.
rca-accuracy: browser
	go run ./internal/tools/rcaeval -failures $(RCA_FAILURES) -seed $(RCA_SEED) $(RCA_TASKS)

replay-accuracy: browser
	go run ./internal/tools/rcaeval -replays -seed $(RCA_SEED)
