/*
 * A JSON object with a version, kept in the state folder. Any number of clients may use one at
 * once and die at any moment: changes are made under a lock, and replace the file atomically.
 *
 * A file that is damaged (ERROR_CORRUPT) or from a newer dunemux (ERROR_UNSUPPORTED) fails both
 * calls and is left as it is. The error says how to start afresh.
 */
#pragma once

#include <jansson.h>

#include "base/error.h"

struct state_file {
	const char *name; /* such as "layout.json" */
	int version;      /* kept in the object's "version" field */
};

/* A new reference to the object, which is empty if there is no file yet. NULL on failure. */
json_t *state_file_read(const struct state_file *file, struct error *error);

/* Changes `root` in place. Returning false, with an error, leaves the file as it was. */
typedef bool state_edit_fn(void *context, json_t *root, struct error *error);

/* Reads, edits and writes under the lock. An edit that changes nothing writes nothing. */
bool state_file_update(const struct state_file *file, state_edit_fn *edit, void *context,
                       struct error *error);

/* For a caller that finds the wrong shape inside: fills in the usual error, and returns false. */
bool state_file_damaged(const struct state_file *file, const char *reason, struct error *error);
