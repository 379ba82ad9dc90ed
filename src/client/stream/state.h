/* What the two halves of a stream share: stream.c faces its owner, and connection.c its links. */
#pragma once

#include "client/core/announcements.h"
#include "client/stream/outbox.h"
#include "client/stream/stream.h"
#include "loop/loop.h"

struct stream {
	struct client *client;
	struct loop *loop;
	struct scope *scope;
	struct stream_options options;
	struct stream_status status;
	uint64_t state_since_ms;
	const struct terminal_colors *colors;
	struct start_note start_note;
	bool paused;

	struct link *link;
	char *resume;
	struct loop_timer *retry_timer, *give_up_timer;
	bool advanced; /* this link has moved `resume` on, or has delivered input */
	bool had_output;

	struct outbox outbox;
	bool awaiting_delivery;

	bool replaying;
	bool size_owed; /* the session has not been given the size in `options` */
	struct scope *size_watch;
	bool awaiting_size; /* and holding the output back until then */

	/* All but output waits for `report_timer`, so that no event makes two callbacks. */
	bool status_changed;
	bool wanted_input;
	unsigned notices; /* a bit for each stream_notice */
	struct loop_timer *report_timer;
	const struct stream_callbacks *callbacks;
	void *context;
};

/* In stream.c. */
void stream_report_status(struct stream *stream);
void stream_report_notice(struct stream *stream, enum stream_notice notice);
void stream_flush_input(struct stream *stream);

/* In connection.c. `context` is the stream. */
void stream_connect(void *context);
void stream_close_link(struct stream *stream);
void stream_give_up(void *context);
void stream_apply_pause(struct stream *stream);
