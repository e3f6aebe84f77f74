#!/bin/sh
# Serves Mopidy with five silent songs on 127.0.0.1:$1. The queue holds at most $2 of them.
# forge gives each trial its own HOME, and removes it afterwards.
set -eu
tools=$(cd "$(dirname "$0")/../../../.tools/mopidy" && pwd)
data=$(mktemp -d)
mkdir "$data/music" "$data/playlists"
# The web client would make this playlist by itself.
: >"$data/playlists/[Radio Streams].m3u8"

# A second of 8-bit mono sound.
for song in Aurora Blizzard Cascade Drizzle Equinox; do
	{
		printf 'RIFF\144\037\0\0WAVEfmt \020\0\0\0\1\0\1\0\100\037\0\0\100\037\0\0\1\0\010\0data\100\037\0\0'
		head -c 8000 /dev/zero
	} >"$data/music/$song.wav"
done

# Tasks name songs by address, and /proc/self/cwd is the same one in every trial.
cd "$data/music"
cat >"$data/mopidy.conf" <<END
[core]
cache_dir = $data
config_dir = $data
data_dir = $data
max_tracklist_length = ${2:-100}
[audio]
output = fakesink
[http]
hostname = 127.0.0.1
port = $1
zeroconf =
[file]
media_dirs = $data/music|Music
[m3u]
playlists_dir = $data/playlists
base_dir = $data/music
[stream]
enabled = false
END

# GStreamer would otherwise list its plugins anew in each trial.
export PYTHONPATH="$tools" GST_REGISTRY="$tools/registry.bin"
exec mopidy --quiet --config "$data/mopidy.conf"
