/* Listing files with find and stat, in a form that any name survives. No I/O. */
#pragma once

#include "tree/manifest.h"

/*
 * Enters the folder $1, and defines `list FIND-OPTION...`, which fails if it has missed anything,
 * and `list_unreadable`, which marks the folders that it could not look into. No path holds two
 * slashes in a row, so that ends a record; a link's target may, so those records end in a NUL.
 */
#define LISTING_FUNCTION \
	"need find stat readlink\n" \
	"[ -e \"$1\" ] || fail $NOT_FOUND \"$1: No such file or directory\"\n" \
	"[ -d \"$1\" ] || fail 1 \"$1: Not a directory\"\n" \
	"[ -r \"$1\" ] && cd -P \"$1\" || fail 1 \"$1: Permission denied\"\n" \
	"list() {\n" \
	"  find . -mindepth 1 \"$@\" -exec stat -c 'E %f %s %Y %n//' {} + 2>/dev/null; " \
	"missed=$?\n" \
	"  find . -mindepth 1 \"$@\" -type l -exec sh -c 'for link; do\n" \
	"    stat -L -c \"L %f 0 0 %n//\" \"$link\"\n" \
	"    printf \"T %s\\000\" \"$link\"; readlink \"$link\"; printf \"\\000\"\n" \
	"  done' sh {} + 2>/dev/null\n" \
	"  printf 'Z' || exit; return $missed\n" \
	"}\n" \
	"list_unreadable() {\n" \
	"  find . -mindepth 1 -type d -exec sh -c 'for folder; do\n" \
	"    [ -r \"$folder\" ] && [ -x \"$folder\" ] || printf \"U %s\\000\" \"$folder\"\n" \
	"  done' sh {} + 2>/dev/null; true\n" \
	"}\n"

/* Reads "MODE SIZE TIME" as stat's "%f %s %Y" prints it, off the front of `*text`. */
bool listing_parse_status(struct span *text, struct entry *entry);
/* Fills an empty manifest, sorted. After a failure it still needs finishing. */
bool listing_parse(struct span text, struct manifest *entries, struct error *error);
/* Adds what sha256sum printed for "./NAME" of each of `names` in turn, some of which may be
 * missing. */
void listing_parse_checksums(struct span text, const char *const *names, struct manifest *files);
