#!/bin/sh
# Installs the assembled project, in place of any earlier one.
# Usage: install.sh PROJECT FOLDER
set -eu

case $2 in
/*) destination=${DESTDIR:-}$2 ;;
*) destination=$MESON_INSTALL_DESTDIR_PREFIX/$2 ;;
esac
rm -rf "$destination"
mkdir -p "$(dirname "$destination")"
cp -R "$1" "$destination"
