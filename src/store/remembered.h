/*
 * What a bridge cannot tell us: which sandboxes it has, and what their sessions and processes are
 * called. `endpoint` is the bridge's URL, so that what is known holds under any name for it.
 *
 * These read and edit `root`, the contents of remembered_file. One of the wrong shape is
 * ERROR_CORRUPT.
 */
#pragma once

#include "base/strv.h"
#include "store/state_file.h"

extern const struct state_file remembered_file;

/* Adds their names to `sandboxes`, oldest first. */
bool remembered_sandboxes(json_t *root, const char *endpoint, struct strv *sandboxes,
                          struct error *error);
/* Harmless if it is known already. */
bool remembered_add_sandbox(json_t *root, const char *endpoint, const char *sandbox,
                            struct error *error);
/* With all its names. Harmless if it is not known. */
bool remembered_forget_sandbox(json_t *root, const char *endpoint, const char *sandbox,
                               struct error *error);

/* The names in one sandbox, oldest first: `names.items[i]` is what `ids.items[i]` is called. */
struct remembered_names {
	struct strv ids;
	struct strv names;
};

/* `names` starts zero-filled, and is to be finished whatever the result. */
bool remembered_names_read(json_t *root, const char *endpoint, const char *sandbox,
                           struct remembered_names *names, struct error *error);
void remembered_names_finish(struct remembered_names *names);
/* Borrowed; NULL if it has no name. */
const char *remembered_name_of(const struct remembered_names *names, const char *id);

/*
 * Names a session or process, and remembers its sandbox. A NULL `name` forgets the id. An id that
 * had the name before loses it. Past 1,000 names in a sandbox, the oldest are forgotten.
 */
bool remembered_set_name(json_t *root, const char *endpoint, const char *sandbox, const char *id,
                         const char *name, struct error *error);
