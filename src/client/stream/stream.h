/*
 * A job's bytes, over as many connections as it takes: output comes once and in order, or a gap is
 * reported. It retries until the job ends or the endpoint refuses for good, and wakes a sandbox
 * only where every connection does (see `passive`).
 * doc/reconnecting.md has the rules. For a screen, see client/attachment/attachment.h.
 */
#pragma once

#include "backend/link.h"
#include "base/buffer.h"
#include "client/core/ref.h"

struct stream;
struct terminal_colors;

enum stream_state {
	STREAM_CONNECTING, /* for the first time */
	STREAM_LIVE,
	STREAM_RETRYING,
	/* The rest are final. */
	STREAM_EXITED,   /* see `exit` */
	STREAM_FINISHED, /* all output has come, and no exit status with it */
	STREAM_DENIED,   /* the key was refused */
	STREAM_GONE,     /* the endpoint no longer has the job */
	STREAM_LOST,     /* the sandbox stopped, and took the job with it */
	STREAM_FAILED,
};

struct stream_status {
	enum stream_state state;
	struct error error; /* why, while retrying and from STREAM_DENIED on */
	struct exit_status exit;
	unsigned attempts; /* that have failed since it was last live */
	bool measured;     /* `round_trip_ms` is known */
	unsigned round_trip_ms;
	uint64_t viewers; /* who watch through share links, if the server says */
	bool read_only;   /* as asked, or because the link or key allows no more */
	bool caught_up;   /* it is live, and the replay is over */
	bool sized;       /* the `size` callback has told the size, and will tell each change */
	bool waiting;     /* while connecting: it is passive, and `error` says what is at stake */
	struct link_abilities can; /* those of the latest link */
	/* If not empty, the program has ended, and this child keeps its output open. Printable. */
	char writer[WRITER_TEXT_SIZE];
};

bool stream_state_is_final(enum stream_state state);

struct stream_options {
	struct job_ref job;
	bool read_only; /* sends nothing that the program could notice, not even a size */
	bool raw;       /* wants the program's own bytes, not a painted screen */
	bool answers;   /* the owner's own terminal will answer the program's queries */
	bool until_now; /* of a process: finish after the output so far */
	/* Where connecting could start the sandbox, wait for stream_retry_now or for Enter. */
	bool passive;
	/* If the server reports no size, ask a helper. Output waits up to 2 s for the first. */
	bool wants_size;
	bool without_history; /* a painted screen comes with no scrollback */
	bool must_connect; /* a failed first attempt is final, as for a URL that may be mistyped */
	uint64_t give_up_ms; /* it fails after this long without a working link; 0 for never */
	int cols, rows;      /* to give the session; 0 leaves its size alone */
};

struct stream_output {
	struct span bytes; /* split anywhere */
	bool is_stderr;
	bool replayed; /* is, or may be, old: it must not be answered, ring, copy or notify */
};

enum stream_gap {
	STREAM_GAP_LOST,    /* the server no longer holds the output that belongs here */
	STREAM_GAP_RESTART, /* it cannot resume: all that it holds follows, and may repeat */
};

/* One line for the user. */
const char *stream_gap_text(enum stream_gap gap);

enum stream_notice {
	STREAM_INPUT_REFUSED,     /* stream_send took nothing, because the link is down */
	STREAM_INPUT_OVERFLOW,    /* stream_send took nothing, because too much is waiting */
	STREAM_INPUT_MAYBE_LOST,  /* the link dropped with input on its way, and nobody counts it */
	STREAM_INPUT_UNDELIVERED, /* the stream failed with input still waiting */
};

/* One line for the user. */
const char *stream_notice_text(enum stream_notice notice);

/* Any may be NULL, and any may destroy the stream. None runs from inside a call to the stream. */
struct stream_callbacks {
	void (*output)(void *context, const struct stream_output *output);
	/* What follows may start in the middle of a sequence. */
	void (*gap)(void *context, enum stream_gap gap);
	/* With `can.report_size` or `wants_size`. The terminal has this size from here on. */
	void (*size)(void *context, int cols, int rows);
	/* With `can.restore_screen`. The output that follows paints the screen afresh, at this
	 * size. */
	void (*screen)(void *context, int cols, int rows);
	void (*status)(void *context, const struct stream_status *status);
	void (*notice)(void *context, enum stream_notice notice);
	/* stream_wants_input has become true. */
	void (*wants_input)(void *context);
	/* See stream_await_delivery. */
	void (*delivered)(void *context);
};

/* `callbacks` is borrowed for the life of the stream. */
NEVER_NULL struct stream *stream_open(struct client *client, const struct stream_options *options,
                                      const struct stream_callbacks *callbacks, void *context);
/* The job runs on. */
void stream_destroy(struct stream *stream);

const struct stream_status *stream_status(const struct stream *stream);

/*
 * Takes all of `bytes`, to be delivered once, or none of them. It takes none when it is read-only
 * or over, nor (with a notice) from 2 s after a drop until it is live again, or past 64 MiB.
 */
bool stream_send(struct stream *stream, struct span bytes);
/* For replies and focus reports, which nobody typed: sent now or never, with no notice. */
void stream_reply(struct stream *stream, struct span bytes);
/* Closes, after all that was sent, the stdin of a process started with `input_from_link`. */
void stream_end_input(struct stream *stream);
/* Asks for `delivered`, once all input so far is known to have arrived; or else a notice comes. */
void stream_await_delivery(struct stream *stream);
/* Bytes that were taken, and have not yet arrived as far as we can tell. */
size_t stream_pending_input(const struct stream *stream);
/* It is live and little is pending. A source that can wait, such as a pipe, sends only then. */
bool stream_wants_input(const struct stream *stream);

/* Sent now, and again before any input if another client has changed the size since. */
void stream_resize(struct stream *stream, int cols, int rows);
/* What the server answers colour queries with. Borrowed from now on. */
void stream_set_colors(struct stream *stream, const struct terminal_colors *colors);
/* Stops reading, for an owner that cannot keep up. A little output may still come. */
void stream_pause(struct stream *stream, bool paused);
/* Skips what is left of the wait before the next attempt. */
void stream_retry_now(struct stream *stream);
