/* How what changes a sandbox tells those who show it. For use within src/client. */
#pragma once

#include "base/list.h"
#include "client/core/ref.h"

struct change_listener {
	struct list link; /* list_remove ends the listening */
	/* Neither may call back into its owner, nor remove a listener. */
	void (*sandbox_changed)(struct change_listener *listener,
	                        const struct sandbox_ref *sandbox);
	void (*endpoints_changed)(struct change_listener *listener);
};

void client_listen(struct client *client, struct change_listener *listener);
/* The sandbox's state, or its jobs, may have changed. */
void client_announce_change(struct client *client, const struct sandbox_ref *sandbox);

enum {
	WRITER_SIZE = 33
};

/* What the start of a job hands to the first stream that is opened on it. */
struct start_note {
	bool unseen;              /* it started a moment ago: none of its output is old */
	char writer[WRITER_SIZE]; /* that the server is waiting for; or empty */
};

/* `writer` may be NULL. */
void client_note_started(struct client *client, const struct job_ref *job, const char *writer);
/* Zero-filled, except the first time for a job that was started here. */
struct start_note client_claim_started(struct client *client, const struct job_ref *job);
