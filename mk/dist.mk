.PHONY: dist

# GOOS and GOARCH choose another platform.
DIST := forge-$(shell git describe --tags --always 2>/dev/null || echo devel)-$(shell go env GOOS)-$(shell go env GOARCH)

dist:
	rm -rf dist/$(DIST)
	mkdir -p dist/$(DIST)
	CGO_ENABLED=0 go build -ldflags='-s -w' -trimpath -o dist/$(DIST)/forge ./cmd/forge
	git ls-files LICENSE README.md CHANGELOG.md SECURITY.md .env.example docs examples | tar -cf - -T - | tar -xf - -C dist/$(DIST)
	tar -czf dist/$(DIST).tar.gz -C dist $(DIST)
	rm -rf dist/$(DIST)
	@echo dist/$(DIST).tar.gz
