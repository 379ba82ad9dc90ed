#!/bin/sh
# Links a program of this build again, as one static file. It repeats the command that meson wrote
# for the program, with each library's archive in place of the shared one: meson itself can link a
# library only one way for all the programs that use it.
# OUTPUT.inputs lists the files that went in, whose licences a package must carry.
# Usage, in the build folder: link.sh OUTPUT PROGRAM EXTRA_ARCHIVE
set -eu

# shellcheck disable=SC2016
command=$(ninja -t commands -s "$2" | sed -E 's/ -o [^ ]+/ -o "$1"/')
for shared in $(echo "$command" | grep -oE '[^ ]+\.so\b'); do
	archive=${shared%.so}.a
	# libuv's has had another name.
	[ ! -e "${shared%.so}_a.a" ] || archive=${shared%.so}_a.a
	command=$(echo "$command" | sed "s|$shared|$archive|")
done
# The linker always warns of name lookups, which name_lookup.c makes safe.
output=$(eval "$command" -static -s -Wl,--gc-sections -Wl,--trace \
	'-Wl,--whole-archive "$3" -Wl,--no-whole-archive' 2>&1 >"$1.inputs") || {
	echo "$output" >&2
	echo "Install the static libraries named above, or configure with -Dstatic_agents=disabled." >&2
	exit 1
}
