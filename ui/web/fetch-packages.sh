#!/bin/sh
# fetch-packages.sh NPM FOLDER: installs what the folder's lock file names, unless it is there.
set -eu
cd "$2"
cmp -s package-lock.json node_modules/installed-lock.json && exit
# A machine with no network should not wait long to go on without the viewer.
"$1" ci --ignore-scripts --no-audit --no-fund --prefer-offline --fetch-retries=0 --fetch-timeout=20000
cp package-lock.json node_modules/installed-lock.json
