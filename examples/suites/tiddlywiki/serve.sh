#!/bin/sh
# Serves a new TiddlyWiki on 127.0.0.1:$1, from the trial's temporary folder.
set -eu
data=$(mktemp -d)
mkdir "$data/tiddlers"
echo '{"plugins": ["tiddlywiki/tiddlyweb", "tiddlywiki/filesystem"], "themes": ["tiddlywiki/vanilla"]}' \
	>"$data/tiddlywiki.info"

count=0
note() {
	count=$((count + 1))
	printf 'title: %s\n\n%s' "$1" "$2" >"$data/tiddlers/$count.tid"
}
note '$:/DefaultTiddlers' Contents
note Contents "$(printf '* [[%s]]\n' 'Office hours' 'Travel rules' 'Old prices')"
note 'Office hours' 'The office opens at 9:00.'
note 'Travel rules' 'Take the train.'
note 'Old prices' 'A day ticket was 4 pounds.'

exec node ../../../.tools/tiddlywiki/tiddlywiki.js "$data" --listen host=127.0.0.1 port="$1"
