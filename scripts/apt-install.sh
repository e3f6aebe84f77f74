#!/bin/sh
# Installs Debian packages, as root or through sudo without a password. The
# arguments are those of "apt-get install".
set -eu

as_root() {
	if [ "$(id -u)" = 0 ]; then "$@"; else sudo -n "$@"; fi
}

if ! command -v apt-get >/dev/null || ! as_root true 2>/dev/null; then
	echo "Without apt-get and root, install these yourself: $*" >&2
	exit 1
fi

echo "Installing $*" >&2
as_root apt-get update -qq || true
as_root env DEBIAN_FRONTEND=noninteractive apt-get -o DPkg::Lock::Timeout=300 install -y -qq "$@" >&2
