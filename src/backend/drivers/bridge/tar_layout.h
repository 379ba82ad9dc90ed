/* Between bundles and the tars that a bridge's scripts make and take. No I/O, but slow. */
#pragma once

#include "tree/bundle.h"

/* The regular files of a tar, which may be empty, as a bundle. */
bool tar_layout_to_bundle(struct span tar, struct buffer *bundle, struct error *error);

/*
 * A bundle as a gzipped tar, laid out so that a script can put every file in place by renaming it,
 * with one command a folder. It is to be unpacked in a folder of its own inside the destination.
 *
 *	open.tar    the bundle's folders, writable
 *	N/          files and links that go into one folder, for N from 1
 *	N.to        a link to that folder
 *	close.tar   the bundle's folders, with their own modes and times
 *	open.list   the same as "MODE./NAME" and a NUL each, for a tar that sets no modes
 *	close.list  that list backwards
 */
bool tar_layout_from_bundle(struct span bundle, struct buffer *archive, struct error *error);
/*
 * The same for a list of replacements (tree/replacement.h).
 *
 *	N       what the Nth puts in place, unless it deletes
 *	steps   a shell command for each: replace N NAME FINGERPRINT_BEFORE FINGERPRINT_AFTER
 */
bool tar_layout_from_replacements(struct span list, struct buffer *archive, struct error *error);
