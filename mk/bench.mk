.PHONY: bench bench-growth

BENCH := $(TOOLS)/bench

bench: browser $(BENCH)/node_modules/playwright-core $(BENCH)/venv/installed
	go run ./internal/bench -tools $(BENCH) $(BENCH_FLAGS) speed

# Reads memory from /proc, so it needs Linux.
bench-growth: browser
	go test ./executor -run '^$$' -bench Observe -benchtime 10x
	go run ./internal/bench $(BENCH_FLAGS) growth
	go run ./internal/bench crowd

$(BENCH)/node_modules/playwright-core:
	npm install --no-audit --no-fund --prefix $(BENCH) playwright-core@1.64.1

$(BENCH)/venv/installed:
	python3 -m venv $(BENCH)/venv
	$(BENCH)/venv/bin/pip install --quiet browsergym-core==0.14.3
	touch $@
