#!/bin/sh
# Installs a browser unless the forge binary in $1 already finds one that works:
# the system's package where there is one, else a download. If the result does
# not work, forge doctor says what to do on this system.
set -eu
forge=$1

"$forge" doctor >/dev/null 2>&1 && exit 0

if [ -n "${FORGE_BROWSER:-}" ]; then
	exec "$forge" doctor
fi

# Ubuntu has Chromium only as a snap, whose private /tmp breaks uploads and downloads.
# Of the fonts, Liberation fits the common web fonts, and DejaVu adds signs such as ticks.
if ! grep -Eqs '^ID(_LIKE)?=.*ubuntu' /etc/os-release &&
	sh "$(dirname "$0")/apt-install.sh" --no-install-recommends chromium-headless-shell fonts-liberation fonts-dejavu-core; then
	exec "$forge" doctor
fi

exec "$forge" doctor --install-browser
