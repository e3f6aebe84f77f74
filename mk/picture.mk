.PHONY: picture

# Makes docs/report.png again, from the report on the demo's mutants. It needs Debian.
picture: browser
	@command -v pngquant >/dev/null || sh scripts/apt-install.sh --no-install-recommends pngquant
	dir=$$(mktemp -d) && cd "$$dir" && "$(CURDIR)/bin/forge" demo && \
	chromium-headless-shell --no-sandbox --hide-scrollbars --virtual-time-budget=5000 --window-size=1280,830 \
		--screenshot=whole.png "file://$$dir/forge-demo/base/report.html" && \
	pngquant --force --nofs --output "$(CURDIR)/docs/report.png" 128 whole.png && \
	rm -rf "$$dir"
