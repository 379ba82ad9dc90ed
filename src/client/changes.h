/* How what changes a sandbox tells those who show it. For use within src/client. */
#pragma once

#include "base/list.h"
#include "client/ref.h"

struct change_listener {
	struct list link; /* list_remove ends the listening */
	/* Must not call back into its owner, nor remove a listener. */
	void (*changed)(struct change_listener *listener, const struct sandbox_ref *sandbox);
};

void client_listen(struct client *client, struct change_listener *listener);
/* The sandbox's state, or its jobs, may have changed. */
void client_announce_change(struct client *client, const struct sandbox_ref *sandbox);

/* Notes a job that this client has just started. */
void client_note_started(struct client *client, const struct job_ref *job);
/* True, once, for a job started here a moment ago: nobody has seen any of its output yet. */
bool client_claim_started(struct client *client, const struct job_ref *job);
