/*
 * A JSON object with a version, kept in the state folder. Any number of clients may use one at
 * once and die at any moment: changes are made under a lock, and replace the file atomically.
 *
 * A file that is damaged (ERROR_CORRUPT) or from a newer dunemux (ERROR_UNSUPPORTED) fails every
 * call and is left as it is. The error says how to start afresh.
 *
 * Every call here blocks: use them from loop/work.h, or before the loop runs.
 */
#pragma once

#include <jansson.h>
#include <stdatomic.h>

#include "base/error.h"

struct state_file {
	const char *name; /* such as "layout.json" */
	int version;      /* kept in the object's "version" field */
	bool unlocked;    /* each change may overwrite any other, so none waits for the lock */
};

/* A new reference to the object, which is empty if there is no file yet. NULL on failure. */
json_t *state_file_read(const struct state_file *file, struct error *error);

/* Changes `root` in place. Returning false, with an error, leaves the file as it was. */
typedef bool state_edit_fn(void *context, json_t *root, struct error *error);

/* Reads, edits and writes under the lock. An edit that changes nothing writes nothing. */
bool state_file_update(const struct state_file *file, state_edit_fn *edit, void *context,
                       struct error *error);

/*
 * The steps of an update, for a caller that edits on another thread. The lock is a descriptor to
 * close, or -1 where none is needed. Waiting for it ends early once `*give_up` (may be NULL) is
 * set.
 */
bool state_file_lock(const struct state_file *file, const atomic_bool *give_up, int *lock,
                     struct error *error);
bool state_file_save(const struct state_file *file, json_t *root, struct error *error);

/* For a caller that finds the wrong shape inside: fills in the usual error, and returns false. */
bool state_file_damaged(const struct state_file *file, const char *reason, struct error *error);
