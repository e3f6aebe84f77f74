.PHONY: fuzz test-race

FUZZ_TIME ?= 30s

# make test runs each fuzzer's seeds; this searches beyond them.
fuzz: browser
	@set -e; grep -rE --include='*_test.go' --exclude-dir='.?*' -o '^func Fuzz\w+' . | while IFS=' ' read -r place name; do \
		go test "$$(dirname "$${place%:func}")" -run '^$$' -fuzz "^$$name\$$" -fuzztime $(FUZZ_TIME) -fuzzminimizetime 1s; \
	done

test-race: browser
	go test -race -timeout 60m ./...
