TOOLS := $(CURDIR)/.tools
GOLANGCI_VERSION := v2.15.0
GOLANGCI := $(TOOLS)/golangci-lint-$(GOLANGCI_VERSION)/golangci-lint

# A fragment in mk/ adds the targets that install its real components.
TEST_ALL_DEPS :=
.DEFAULT_GOAL := bin/forge
-include mk/*.mk

.PHONY: bin/forge browser demo test test-all lint lint-go lint-js

bin/forge:
	go build -o $@ ./cmd/forge

browser: bin/forge
	@sh scripts/install-browser.sh bin/forge

demo: browser
	bin/forge demo

# The linter runs go vet. The tests of diagnose mostly wait, so they begin first.
test: browser
	go test -vet=off -timeout 20m ./internal/tune/diagnose ./...

# The tests that need more than Go and a browser carry the build tag "all", and
# their names start with TestAll.
test-all: browser $(TEST_ALL_DEPS)
	go test -vet=off -timeout 25m -tags all -run '^TestAll[A-Z]' $$(grep -rlx --include='*_test.go' --exclude-dir='.?*' '//go:build all' . | xargs -n1 dirname | sort -u)

lint: lint-go lint-js

lint-go: $(GOLANGCI)
	$(GOLANGCI) run ./...

lint-js: node_modules/.package-lock.json
	npx tsc
	npx eslint .

$(GOLANGCI):
	GOBIN=$(dir $@) go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@$(GOLANGCI_VERSION)

node_modules/.package-lock.json: package-lock.json
	npm ci --no-audit --no-fund
