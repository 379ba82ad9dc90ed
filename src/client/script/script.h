/*
 * Driving a session with nobody watching: typing, reading its screen, and waiting. None of these
 * resizes it, answers its queries or wakes its sandbox.
 */
#pragma once

#include "client/core/ref.h"
#include "term/key.h"

struct search;

struct typing {
	const char *text; /* sent as it is; may be NULL */
	/* Once the program has read the text, each in the encoding that it has asked for. */
	const struct key *keys;
	size_t key_count;
};

/* Succeeds once the endpoint has all of it. Gives up on a link that stays down. */
void script_send(struct client *client, struct scope *scope, const struct job_ref *session,
                 const struct typing *typing, backend_done *done, void *context);

enum capture_flag {
	CAPTURE_HISTORY = 1 << 0, /* the lines above the screen too */
	CAPTURE_STYLES = 1 << 1,  /* with SGR sequences, and no others */
	CAPTURE_JOINED = 1 << 2,  /* a wrapped line as one, and not as the screen shows it */
};

struct capture {
	struct span text;   /* whole lines, without the blank ones at the end */
	const char *caveat; /* why it may differ from the real screen; or NULL */
};

typedef void capture_done(void *context, const struct error *error, const struct capture *capture);

/* Also of a session that has exited. Gives up on a link that stays down. */
void script_capture(struct client *client, struct scope *scope, const struct job_ref *session,
                    unsigned flags, capture_done *done, void *context);

/* With neither `text` nor `idle_ms`, it is that the job has exited. */
struct condition {
	/*
	 * Borrowed. It matches within a line of the screen as it is now, or of anything shown
	 * later, however briefly. Of a process, all output counts. An exit before that is
	 * ERROR_NOT_FOUND.
	 */
	struct search *text;
	bool in_history;  /* `text` may also be above the screen */
	uint64_t idle_ms; /* no output for this long, or an exit */
	/* Told when output that might have matched is lost. May be NULL. */
	void (*warn)(void *context, const char *text);
};

/* The status's code is -1 while the job runs. */
typedef void wait_done(void *context, const struct error *error, struct exit_status status);

/* Reconnects for as long as it takes. */
void script_wait(struct client *client, struct scope *scope, const struct job_ref *job,
                 const struct condition *condition, wait_done *done, void *context);
