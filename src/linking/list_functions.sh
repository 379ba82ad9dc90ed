#!/bin/sh
# Prints a C header that lists the functions of OpenSSL that some archives call, except SHA-256's.
# Usage: list_functions.sh FOLDER_OF_OPENSSL ARCHIVE...
set -eu

folder=$1
shift
offered=$(nm --dynamic --defined-only "$folder/libssl.so" "$folder/libcrypto.so")
called=$(nm --undefined-only --quiet "$@")
printf '#define OPENSSL_FUNCTIONS(X)'
printf '%s\n' "$offered" "$called" | awk '
	$2 == "T" && $3 !~ /^SHA256_/ { sub(/@.*/, "", $3); offered[$3] = 1 }
	$1 == "U" && $2 in offered { printf " \\\n\tX(%s)", $2; delete offered[$2] }
	END { print "" }'
