/*
 * The monitor: a client with no screen, at most one for an installation. It watches the sandboxes
 * that clients hand over (client/monitor/handover.h) on behalf of its duties, each until nothing
 * runs in it. Sessions never depend on it.
 */
#pragma once

#include "client/endpoints/endpoints.h"
#include "client/monitor/fleet.h"
#include "client/monitor/mailbox.h"

struct monitor_options {
	struct client *client;
	struct endpoints *endpoints;
	struct mailbox *mailbox; /* open as the monitor's, and borrowed */
	struct span handover;    /* the first; may be empty */
	/* There is nothing left to do, or the runtime folder is gone. It comes once. */
	backend_done *done;
	fleet_listener *listener; /* gets every event too; may be NULL */
	void *context;
};

/* It lasts as long as `scope`. While the fleet that it returns has a pattern, it is never done. */
NEVER_NULL struct fleet *monitor_start(struct scope *scope, const struct monitor_options *options);
