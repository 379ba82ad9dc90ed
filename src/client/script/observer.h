/*
 * A job's stream on a terminal, for an operation of client/script/script.h. Unlike an attachment
 * it has no size of its own and never replies, and its owner may do the writing.
 */
#pragma once

#include "client/core/task.h"
#include "client/stream/stream.h"
#include "term/terminal.h"

struct observer;

struct observer_type {
	bool needs_session;
	bool needs_size; /* worth a helper process, on an endpoint that does not tell it */
	bool patient;    /* never gives up on the link */
	/* It holds the program back rather than fall behind, and may type. */
	bool keeps_up;

	/* On each status but a failure, which fails the task. */
	void (*status)(struct observer *observer, const struct stream_status *status);
	/* The rest may be NULL. This one takes the place of terminal_write. */
	void (*write)(struct observer *observer, const struct stream_output *output);
	void (*gap)(struct observer *observer, enum stream_gap gap);
	void (*delivered)(struct observer *observer);
};

/* The first member of an operation's state, which task_create makes. */
struct observer {
	struct task task;
	const struct observer_type *type;
	struct job_ref job;
	struct stream *stream;
	struct terminal *terminal;
};

/* All that it opens goes with the task. */
void observer_start(struct observer *observer, const struct observer_type *type,
                    const struct job_ref *job);
