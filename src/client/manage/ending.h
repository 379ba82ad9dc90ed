/* Stopping or removing several sandboxes, a few at a time. Asks nobody: see
 * client_assess_data_loss. */
#pragma once

#include "client/manage/manage.h"

enum {
	/* A stop on the Worker waits for a snapshot, and a class has thirty sandboxes. */
	SANDBOXES_AT_ONCE = 8
};

struct ending_request {
	enum sandbox_action action;
	const struct sandbox_ref *sandboxes; /* at least one; they are copied */
	size_t count;
	/*
	 * First saves each workspace as NAME-TIME.tar in the current folder, one at a time. A
	 * sandbox whose backup fails is left as it is.
	 */
	bool back_up;
	/* Told how a backup goes: "backing up web: 3 MiB". Needed with `back_up`. */
	void (*progress)(void *context, const char *step);
	/*
	 * Told of each, in order. `backup` is its file, or NULL if none was made. A failure does
	 * not spare the others, unless this destroys the scope.
	 */
	void (*ended)(void *context, const struct error *error, const struct sandbox_ref *sandbox,
	              const char *backup);
};

/* `done` runs after the last `ended`, never with an error. */
void client_end_sandboxes(struct client *client, struct scope *scope,
                          const struct ending_request *request, backend_done *done, void *context);
