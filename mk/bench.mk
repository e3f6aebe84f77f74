.PHONY: bench bench-growth

BENCH := $(TOOLS)/bench

bench: browser examples/javascript/node_modules/.package-lock.json $(BENCH)/venv/installed
	go run ./internal/tools/speed -tools $(BENCH) $(BENCH_FLAGS) speed
	go test ./internal/agents/cdp -run '^$$' -bench 'Overhead/(trial|back-to-back)' -benchtime 5x

# Reads memory from /proc, so it needs Linux.
bench-growth: browser
	go test ./executor -run '^$$' -bench Observe -benchtime 10x
	go run ./internal/tools/speed $(BENCH_FLAGS) growth
	go run ./internal/tools/speed crowd

$(BENCH)/venv/installed:
	python3 -m venv $(BENCH)/venv
	$(BENCH)/venv/bin/pip install --quiet browsergym-core==0.14.3
	touch $@
