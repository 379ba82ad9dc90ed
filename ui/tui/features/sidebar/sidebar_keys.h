/* The keys of the side panes, beyond those of every list. */
#pragma once

#include "tui/core/view.h"

enum sidebar_list {
	SIDEBAR_SANDBOXES,
	SIDEBAR_JOBS,
	SIDEBAR_LIST_COUNT,
};

struct sidebar_key {
	const char *key;
	const char *summary;
	/* For each list: the action's name, and its word in the hints. Either may be NULL. */
	const char *actions[SIDEBAR_LIST_COUNT];
	const char *hints[SIDEBAR_LIST_COUNT];
};

/* NULL past the last one. */
const struct sidebar_key *sidebar_key_at(size_t index);
/* Runs the key's action on the side panes' subject, if it has one. */
void sidebar_keys_input(struct app *app, enum sidebar_list list, const struct input_event *event);
/* Those that would work now. Returns how many of the `capacity` it filled in. */
size_t sidebar_keys_hints(struct app *app, enum sidebar_list list, struct hint *hints,
                          size_t capacity);
