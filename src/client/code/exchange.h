/*
 * One request to a context, and its reply. A process in the sandbox relays both, and its stream
 * resumes over a cut link. If that is not enough the request is sent again: a context knows a cell
 * by its id, and repeats the reply without running it.
 */
#pragma once

#include "client/code/contexts.h"
#include "client/code/events.h"

struct exchange_options {
	const struct code_context *to;
	struct span request; /* JSON in ASCII, of at most 600,000 bytes */
	enum cell_event_type last;
	size_t reply_limit; /* in bytes */
	/* Gets each event once. It borrows the value, and may not destroy the scope. May be NULL.
	 */
	void (*event)(void *context, const struct cell_event *event);
};

void exchange_start(struct client *client, struct scope *scope,
                    const struct exchange_options *options, backend_done *done, void *context);
