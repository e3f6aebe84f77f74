.PHONY: verify verify-strict repair-cases

# The release scan. The strict one also reads the addresses in the history.
verify:
	go run ./internal/tools/releasescan

verify-strict:
	go run ./internal/tools/releasescan -strict

# The frozen cases of the task policy, the command policy, staging and the gates.
repair-cases:
	go test -run '^TestFrozen' ./internal/tune/repair/...

# CI runs lint, and so the scan.
lint: verify
