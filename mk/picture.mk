.PHONY: picture

# Makes docs/report.png again, from the report on the demo's mutants. It needs Debian.
# The page is served, since one on disk names its run by the whole path.
picture: browser
	@command -v pngquant >/dev/null || sh scripts/apt-install.sh --no-install-recommends pngquant
	set -e; dir=$$(mktemp -d); cd "$$dir"; "$(CURDIR)/bin/forge" demo; cd forge-demo; \
	mkfifo address; "$(CURDIR)/bin/forge" view base --no-open >address & \
	trap "kill $$!; rm -rf '$$dir'" EXIT; \
	url=$$(grep -m1 -o 'http://[^ ]*' address); \
	chromium-headless-shell --no-sandbox --hide-scrollbars --timeout=3000 --window-size=1280,830 \
		--screenshot=whole.png "$$url"; \
	pngquant --force --nofs --output "$(CURDIR)/docs/report.png" 128 whole.png
