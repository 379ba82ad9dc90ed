/* Listing files with find and stat, in a form that any name survives. No I/O. */
#pragma once

#include "tree/manifest.h"

/*
 * Enters the folder $1, and defines `list`, which fails if it has missed anything, and
 * `list_unreadable`, which marks the folders that it could not look into. They search the folders
 * that $input names, if there is one, as deep as the option of find's in $depth says. No path holds
 * two slashes in a row, so that ends a record; a link's target may, so those records end in a NUL.
 */
#define LISTING_FUNCTION \
	"need find stat readlink\n" \
	"[ -e \"$1\" ] || fail $NOT_FOUND \"$1: No such file or directory\"\n" \
	"[ -d \"$1\" ] || fail 1 \"$1: Not a directory\"\n" \
	"[ -r \"$1\" ] && cd -P \"$1\" || fail 1 \"$1: Permission denied\"\n" \
	"export each_link='for link; do\n" \
	"  stat -L -c \"L %f 0 0 %n//\" \"$link\"\n" \
	"  printf \"T %s\\000\" \"$link\"; readlink \"$link\"; printf \"\\000\"\n" \
	"done' each_folder='for folder; do\n" \
	"  [ -r \"$folder\" ] && [ -x \"$folder\" ] || printf \"U %s\\000\" \"$folder\"\n" \
	"done'\n" \
	"search() {\n" \
	"  set -- sh -c \"find \\\"\\$@\\\" -mindepth 1 $depth $1 {} +\" sh\n" \
	"  if [ -f \"$input\" ]; then xargs -0 \"$@\" <\"$input\"; else \"$@\" .; fi 2>/dev/null\n" \
	"}\n" \
	"list() {\n" \
	"  printf 'N %s ' \"$(date +%s || echo 0)\"\n" \
	"  search '-exec stat -c \"E %f %s %Y %i %Z %n//\"'; missed=$?\n" \
	"  search '-type l -exec sh -c \"$each_link\" sh'\n" \
	"  printf 'Z' || exit; return $missed\n" \
	"}\n" \
	"list_unreadable() { search '-type d -exec sh -c \"$each_folder\" sh'; true; }\n"

enum {
	LISTING_MAX_LENGTH = 256 * 1024 * 1024
};

/* Reads "MODE SIZE TIME" as stat's "%f %s %Y" prints it, off the front of `*text`. */
bool listing_parse_status(struct span *text, struct entry *entry);
/* Fills an empty manifest, sorted. After a failure it still needs finishing. */
bool listing_parse(struct span text, struct manifest *entries, struct error *error);
/* Adds what sha256sum printed for "./NAME" of each of `names` in turn, some of which may be
 * missing. */
void listing_parse_checksums(struct span text, const char *const *names, struct manifest *files);
