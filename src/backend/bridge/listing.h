/* Listing files with find and stat, in a form that any name survives. No I/O. */
#pragma once

#include "archive/manifest.h"

/*
 * Defines `list FIND-TEST...`, for the current folder. No path holds two slashes in a row, so that
 * ends a record; a link's target may, so those records end in a NUL.
 */
#define LISTING_FUNCTION \
	"list() {\n" \
	"  need find stat readlink\n" \
	"  find . -mindepth 1 \"$@\" -exec stat -c 'E %f %s %Y %n//' {} + || listed=false\n" \
	"  find . -mindepth 1 \"$@\" -type l -exec sh -c 'for link; do\n" \
	"    stat -L -c \"L %f 0 0 %n//\" \"$link\" 2>/dev/null\n" \
	"    printf \"T %s\\000\" \"$link\"; readlink \"$link\"; printf \"\\000\"\n" \
	"  done' sh {} + 2>/dev/null\n" \
	"  true\n" \
	"}\n"

/* Reads "MODE SIZE TIME" as stat's "%f %s %Y" prints it, off the front of `*text`. */
bool listing_parse_status(struct span *text, struct entry *entry);
/* Fills an empty manifest, sorted. After a failure it still needs finishing. */
bool listing_parse(struct span text, struct manifest *entries, struct error *error);
