/*
 * One connection to a job: a session's terminal, or a process's output. Whatever the endpoint
 * speaks comes out as the events below. A link never retries, and a passive one never wakes a
 * sandbox. When it closes, its owner may open another from the last resume point.
 */
#pragma once

#include "backend/jobs.h"
#include "base/buffer.h"

struct link;
struct terminal_colors;

enum {
	LINK_INPUT_WINDOW = 256 * 1024
};

struct link_options {
	struct job_address job;
	const char *resume; /* from an earlier link's events; NULL starts with all that is held */
	bool read_only;     /* sends no input or size, and never holds the program back */
	bool raw;     /* wants the program's own bytes, and no painted screen, where it can be */
	bool answers; /* its owner answers terminal queries, so the server need not */
	/* The most wanted in a LINK_SCREEN. 0 leaves it to the server, and -1 asks for none. */
	int history_lines;
	bool until_now; /* of a process: close after the output so far, and do not follow it */
	bool passive;   /* do not connect where that could start the sandbox: see LINK_WOULD_WAKE */
	/* Names this typist's input across links: random letters and digits, at most 32. */
	const char *writer;
};

/* What the server of one link does for us. */
struct link_abilities {
	bool restore_screen; /* with LINK_SCREEN, on a first connection and after a gap */
	bool report_size;    /* with LINK_SIZE; otherwise see backend/size_watch.h */
	bool keep_size;      /* it applies our size again whenever we type */
	bool count_input;    /* over all links of a writer; otherwise each link counts from 0 */
	bool answer_queries; /* of the program, unless the link `answers` */
};

enum link_event_kind {
	/* The first event, unless the link fails. Sets `can` and `input_offset`. */
	LINK_READY,
	/* `bytes`, split anywhere and possibly empty, and `is_stderr`. */
	LINK_OUTPUT,
	/* Output was lost here; what follows may start in the middle of a sequence. */
	LINK_GAP,
	/* The terminal is `cols` by `rows` from here on. */
	LINK_SIZE,
	/* Reset the screen, at `cols` by `rows`: the output up to the next LINK_LIVE paints it as
	 * it is now. */
	LINK_SCREEN,
	/* What came before was replayed; what follows is new. A process's link may never say so. */
	LINK_LIVE,
	/* The server itself has taken this writer's input up to `input_offset`. */
	LINK_INPUT_TAKEN,
	/* Input has been sent up to `input_offset`, to a server that may never say what it took. */
	LINK_INPUT_SENT,
	/* `round_trip_ms`, to the server itself and back. Not every server lets us measure it. */
	LINK_ROUND_TRIP,
	/* `viewers` are watching through share links. */
	LINK_VIEWERS,
	/* The program has ended, and `bytes` names what keeps its output open. */
	LINK_WRITER,
	/* The job is over: `exit`. LINK_CLOSED follows. */
	LINK_EXIT,
	/* The last event: `ending` and, unless that is LINK_FINISHED, `error`. */
	LINK_CLOSED,
};

enum link_ending {
	LINK_FINISHED,       /* there is no more to come */
	LINK_DROPPED,        /* open another from the last resume point */
	LINK_RESUME_REFUSED, /* open another with no resume point */
	LINK_WOULD_WAKE,     /* open another that is not passive, if the user agrees */
	/* Another would fail too. ERROR_DENIED is the key, ERROR_NOT_FOUND the job, and
	 * ERROR_STOPPED a sandbox that has gone and taken the job with it. */
	LINK_FAILED,
};

/* All is borrowed for the length of the callback. */
struct link_event {
	enum link_event_kind kind;
	/* On any kind, if not NULL: where a new link takes up after this event. Opaque. */
	const char *resume;
	struct span bytes;
	bool is_stderr;
	uint64_t time_ms; /* when the output was written, since 1970; 0 if unknown */
	int cols, rows;
	struct link_abilities can;
	uint64_t input_offset;
	unsigned round_trip_ms;
	uint64_t viewers;
	struct exit_status exit;
	enum link_ending ending;
	const struct error *error;
	uint64_t retry_after_ms; /* how long the server asked us to stay away; else 0 */
};

/* May destroy the link. */
typedef void link_listener(void *context, const struct link_event *event);

/* A hint that a link is about to be opened: the endpoint may connect now, and ask nothing yet. */
void backend_prepare_link(struct backend *backend, struct scope *scope);

/* No event comes from inside this call. A silent server is found within 20 seconds. */
NEVER_NULL struct link *link_open(struct backend *backend, const struct link_options *options,
                                  link_listener *listener, void *context);
/* From LINK_READY on, this may be true although it was not asked for. */
bool link_is_read_only(const struct link *link);
/* At any time, also after LINK_CLOSED. The job runs on. */
void link_destroy(struct link *link);

/*
 * The rest do nothing before LINK_READY or after LINK_CLOSED, and only link_pause does anything
 * on a read-only link. A process has no size or colours, and takes input only if it was started
 * with `input_from_link`.
 */

/*
 * The first byte sent is the one at LINK_READY's `input_offset`. No more than LINK_INPUT_WINDOW
 * bytes may be sent that have not been reported as taken or sent.
 */
void link_send(struct link *link, struct span bytes);
/* Closes a process's stdin after all that was sent. Repeat it on each new link. */
void link_end_input(struct link *link);
void link_resize(struct link *link, int cols, int rows);
/* Call this before typed input. It resizes if another client might have changed the size. */
void link_claim_size(struct link *link, int cols, int rows);
/* After a gap: makes a full-screen program repaint, unless the server restores the screen. */
void link_repaint(struct link *link, int cols, int rows);
/* Whether link_repaint has left the session at another size for now. Also after LINK_CLOSED. */
bool link_is_repainting(const struct link *link);
/* The colours with which the server answers queries. */
void link_set_colors(struct link *link, const struct terminal_colors *colors);
/* Stops reading, for an owner that cannot keep up. A few events may still come. */
void link_pause(struct link *link, bool paused);
