#!/bin/sh
# Prints C that defines each file as a string: host.py becomes adapter_host_py.
set -eu
echo '#include "client/code/adapters.h"'
for file; do
	echo "const char adapter_$(basename "$file" | tr . _)[] = {"
	od -An -v -tu1 "$file" | sed 's/[0-9][0-9]*/(char)&,/g'
	echo '0};'
done
