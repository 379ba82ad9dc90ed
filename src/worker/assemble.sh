#!/bin/sh
# Lays out the project that `dunemux worker init` copies.
# Usage: assemble.sh SOURCE_ROOT VERSION PROJECT
set -eu

root=$1 version=$2 project=$3
ours=$project/dunemux
rm -rf "$project"
cp -R "$root/src/worker/template" "$project"
# Under their real names they would apply to this repository too.
mv "$project/gitignore" "$project/.gitignore"
mv "$project/dockerignore" "$project/.dockerignore"

mkdir -p "$ours/worker" "$ours/agent" "$ours/web"
echo "$version" >"$ours/VERSION"
echo "The browser viewer goes here, if dunemux was built with it." >"$ours/web/README.txt"
cp "$root/LICENSE" "$ours"

(cd "$root/src/worker" && find . -path ./template -prune -o -name '*.ts' -print | tar -cf - -T -) |
	tar -xf - -C "$ours/worker"
