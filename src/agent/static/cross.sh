#!/bin/sh
# Builds the static agent for another CPU, in a meson build of its own beside OUTPUT.
# Usage: cross.sh OUTPUT SOURCE_ROOT CPU LIBRARY_ROOT [MESON_OPTION...]
set -eu

output=$1 source=$2 cpu=$3 root=$4
shift 4
system=$cpu-linux-gnu
build=$(dirname "$output")/$cpu
target=src/agent/static/dunemux-agent-$cpu

mkdir -p "$build"
# -B prefers the C library in LIBRARY_ROOT to the cross-compiler's copy, which gets no updates.
cat >"$build/cross.new" <<END
# $*
[host_machine]
system = 'linux'
cpu_family = '$cpu'
cpu = '$cpu'
endian = 'little'

[binaries]
c = ['$system-gcc', '--sysroot=$root', '-B$root/usr/lib/$system']
cpp = ['$system-g++', '--sysroot=$root', '-B$root/usr/lib/$system']
ar = '$system-ar'
strip = '$system-strip'
pkgconfig = 'pkg-config'

[properties]
sys_root = '$root'
pkg_config_libdir = ['$root/usr/lib/$system/pkgconfig', '$root/usr/share/pkgconfig']
END
# meson reads a cross file only once.
if [ ! -f "$build/tree/build.ninja" ] || ! cmp -s "$build/cross.new" "$build/cross.ini"; then
	rm -rf "$build/tree"
	mv "$build/cross.new" "$build/cross.ini"
	meson setup --cross-file "$build/cross.ini" -Dstatic_agents=enabled -Dtests=disabled \
		-Dviewer=disabled "$@" "$build/tree" "$source"
fi
ninja -C "$build/tree" "$target"
cmp -s "$build/tree/$target" "$output" || cp "$build/tree/$target" "$output"
