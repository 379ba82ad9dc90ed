/*
 * A job's stream, shown on a terminal that outlives every connection. Any number of views may read
 * the terminal. The attachment marks gaps and lost sandboxes in it, answers the program's queries
 * where the server does not, and ends a synchronized frame that is overdue.
 */
#pragma once

#include "client/attachment/echo.h"
#include "client/attention/attention.h"
#include "client/rewind/journal.h"
#include "client/stream/stream.h"
#include "term/terminal.h"

struct attachment;

struct attachment_options {
	struct job_ref job;
	bool read_only; /* never sends input, a size or a reply; implied for a process */
	bool passive;   /* as for a stream: for a view that the user did not just ask for */
	int cols, rows; /* of the view; 0 if it has no size of its own */
};

/* Any may be NULL. None runs from inside a call to the attachment. */
struct attachment_callbacks {
	/* These may destroy the attachment. */
	void (*changed)(void *context); /* the terminal, the status, attention or prediction */
	/* Where set, in place of `changed` for a few bytes that move the cursor along its row. */
	void (*echoed)(void *context);
	/* A live sign has made it need attention. */
	void (*alert)(void *context, const struct attention *attention);
	void (*notice)(void *context, enum stream_notice notice);
	void (*wants_input)(void *context);
	/* The rest may not. This one is as in term/terminal.h. */
	void (*synchronizing)(void *context);
	/* These come for live output alone, never for a replay. */
	void (*bell)(void *context);
	void (*clipboard)(void *context, struct span bytes); /* only if the config allows it */
};

/* `callbacks` is borrowed for the life of the attachment. */
NEVER_NULL struct attachment *attachment_open(struct client *client,
                                              const struct attachment_options *options,
                                              const struct attachment_callbacks *callbacks,
                                              void *context);
/* The job runs on. */
void attachment_destroy(struct attachment *attachment);

/* These live as long as the attachment. Read the status through the stream. */
struct terminal *attachment_terminal(const struct attachment *attachment);
struct journal *attachment_journal(const struct attachment *attachment);
struct stream *attachment_stream(const struct attachment *attachment);

/*
 * The view's size. Where the server reports sizes the terminal takes it only when the session does,
 * and may be larger or smaller than the view: another client typed last, or this one is read-only.
 */
void attachment_resize(struct attachment *attachment, int cols, int rows);
/* What colour queries are answered with, here or by the server. */
void attachment_set_colors(struct attachment *attachment, const struct terminal_colors *colors);

/* What the user types. As stream_send, and it feeds the local echo and the attention. */
bool attachment_type(struct attachment *attachment, struct span bytes);
/* What to draw over the screen, marked, for keys that are not yet echoed. False if nothing. */
bool attachment_prediction(const struct attachment *attachment, struct prediction *prediction);

/* Lives as long as the attachment, and stays current. */
const struct attention *attachment_attention(const struct attachment *attachment);
/* The user has seen it. That settles a bell or a notification, but not an open question. */
void attachment_acknowledge(struct attachment *attachment);
/* Just after opening: what a listing, or another attachment, knew of the job. */
void attachment_inherit_attention(struct attachment *attachment, const struct attention *known);
/* Keys have gone to the job by another link, so a bell that follows is only their answer. */
void attachment_note_typing(struct attachment *attachment);
