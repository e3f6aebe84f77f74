# The tests make their images from this machine's files, the browser and its
# fonts among them. Full Chromium differs from the headless shell in its flags.
TEST_ALL_DEPS += sandbox-tools

.PHONY: sandbox-tools

sandbox-tools:
	@{ command -v podman && command -v runc && command -v bwrap && command -v chromium && test -d /usr/share/fonts/truetype/dejavu; } >/dev/null || \
		sh scripts/apt-install.sh --no-install-recommends podman runc bubblewrap chromium fonts-dejavu-core uidmap
