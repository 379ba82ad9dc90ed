/*
 * A copy of the part of this machine's /etc that can hold no credential, for all sandboxes to
 * share.
 *
 * A file is in it if every user may read it, and it is exactly as its package shipped it: then it
 * is public. Tokens and passwords are in files that somebody wrote or edited. A few files that
 * the system generates, and links into /usr or /etc, are in it too.
 */
#pragma once

#include "base/error.h"

/* An empty folder in the copy, for a sandbox's own passwd, hosts and the like. Links lead there. */
#define ETC_OWN "/etc/.sandbox"

/* Brings it up to date, in place. Returns its path, for the caller to free; NULL on failure. */
char *etc_copy_update(struct error *error);
