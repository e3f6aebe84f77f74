.PHONY: docs

# Writes the tables of commands, flags and mutations in docs/reference from the code.
docs:
	go test ./cmd/forge -run '^TestGeneratedDocsAreCurrent$$' -rewrite
