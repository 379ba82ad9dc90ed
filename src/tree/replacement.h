/*
 * Writing or deleting a file only if it is still as it was last seen, so that no edit that came in
 * between is lost. A list of replacements travels like a bundle (tree/bundle.h), with a line before
 * each entry: the fingerprint of what it replaces.
 */
#pragma once

#include "tree/bundle.h"

/*
 * What a name holds: "missing", "folder", "other", "link-" and the SHA-256 of its target, or a
 * file's mode in octal, "-" and its SHA-256. A shell script can work out the same.
 */
struct file_fingerprint {
	char text[sizeof("link-") + CHECKSUM_SIZE];
};

/* From the type, the mode and the checksum; of a link that has its target, from that. */
struct file_fingerprint fingerprint_of(const struct entry *entry);
/* Of `last` in `folder`, with no link followed. It blocks. What cannot be read is "other". */
struct file_fingerprint fingerprint_read(int folder, const char *last);

#define FINGERPRINT_DIFFERS "was edited just now, and is left as it is"

/* An `entry` that is ENTRY_MISSING deletes: a folder, only if it is empty. */
void replacement_add(struct buffer *list, const struct file_fingerprint *before,
                     const struct entry *entry, struct span contents);
/* As bundle_next, and then bundle_verify. */
bool replacement_next(struct span *list, struct file_fingerprint *before, struct entry *entry,
                      struct span *contents, struct error *error);
/*
 * Takes one off the list and carries it out, unless that has been done already. It blocks. A name
 * that holds something else is ERROR_CONFLICT. Sets errno as root_put does, or to 0.
 */
bool replacement_put_next(struct span *list, struct root *root, struct error *error);
