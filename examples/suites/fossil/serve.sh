#!/bin/sh
# Serves a new Fossil repository on 127.0.0.1:$1. forge gives each trial its own
# HOME, and removes it afterwards.
set -eu
data=$(mktemp -d)
export FOSSIL_HOME="$data" USER=admin
repo="$data/demo.fossil"

fossil init --admin-user admin --project-name Lighthouse "$repo" >/dev/null
fossil user password admin lighthouse-demo -R "$repo"
echo 'Builds are made every night.' | fossil wiki create 'Release process' -M markdown -R "$repo"
echo 'Ask in the forum first.' | fossil wiki create 'Getting help' -M markdown -R "$repo"
for title in 'Crash when saving' 'Typo on the front page' 'Export is slow'; do
	fossil ticket add title "$title" status Open type Code_Defect severity Minor -R "$repo"
done

exec fossil server --localhost --nojail --nocompress --port "$1" "$repo"
