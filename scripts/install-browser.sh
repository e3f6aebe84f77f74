#!/bin/sh
# Installs a browser unless the forge binary in $1 already finds one: the
# system's package where that is possible, else a download.
set -eu
forge=$1

"$forge" doctor >/dev/null 2>&1 && exit 0

if [ -n "${FORGE_BROWSER:-}" ]; then
	exec "$forge" doctor
fi

if sh "$(dirname "$0")/apt-install.sh" chromium-headless-shell fonts-liberation; then
	exec "$forge" doctor
fi

"$forge" doctor --install-browser && exit 0

echo "No browser could be installed. Install Chromium or Chrome, and put it on PATH or name it in FORGE_BROWSER." >&2
exit 1
