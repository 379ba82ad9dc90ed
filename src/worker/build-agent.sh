#!/bin/sh
# Builds dunemux-agent as one static file, from the sources beside this script.
# Usage: build.sh [--install-packages] OUTPUT
set -eu

if [ "$1" = --install-packages ]; then
	shift
	apt-get update
	apt-get install -y --no-install-recommends gcc libc6-dev libcap-dev libjansson-dev liblz4-dev \
		libsodium-dev libssl-dev libutf8proc-dev libvterm-dev libwebsockets-dev zlib1g-dev
fi

output=$(realpath "$1")
cd "$(dirname "$0")"
# The linker warns of name lookups in libwebsockets and OpenSSL, which the agent never makes.
# shellcheck disable=SC2046,SC2086
"${CC:-cc}" -std=c11 ${CFLAGS:--O2} -D_GNU_SOURCE -DDUNEMUX_VERSION="\"$(cat VERSION)\"" \
	-DDUNEMUX_DATADIR='"/usr/local/share/dunemux"' -Isrc -static -s -o "$output" $(find src -name '*.c') \
	-lwebsockets -lssl -lcrypto -lcap -lz -lvterm -ljansson -llz4 -lsodium -lutf8proc -lm
