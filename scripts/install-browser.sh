#!/bin/sh
# Installs a browser unless the forge binary in $1 already finds one: the
# system's package where that is possible, else a download.
set -eu
forge=$1

"$forge" doctor >/dev/null 2>&1 && exit 0

if [ -n "${FORGE_BROWSER:-}" ]; then
	exec "$forge" doctor
fi

as_root() {
	if [ "$(id -u)" = 0 ]; then "$@"; else sudo -n "$@"; fi
}

if command -v apt-get >/dev/null && as_root true 2>/dev/null; then
	echo "Installing the package chromium-headless-shell" >&2
	as_root apt-get update -qq || true
	if as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq chromium-headless-shell fonts-liberation >&2; then
		exec "$forge" doctor
	fi
fi

"$forge" doctor --install-browser && exit 0

echo "No browser could be installed. Install Chromium or Chrome, and put it on PATH or name it in FORGE_BROWSER." >&2
exit 1
