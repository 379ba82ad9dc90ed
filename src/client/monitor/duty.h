/*
 * Something that the monitor does while no client may be open. To add one, define such a struct
 * in this folder, and name it in the list at the top of monitor.c.
 */
#pragma once

#include "client/monitor/fleet.h"
#include "store/config.h"

struct monitor_duty {
	/*
	 * Whether the sandbox, in which a job runs, is worth a monitor. A client asks this on a
	 * thread, so it may block. Once a sandbox is watched, every duty gets its events.
	 */
	bool (*is_needed)(const struct config *config, const struct sandbox_ref *sandbox);

	size_t state_size; /* of `state` below, which starts zero-filled */
	/* What it puts in the scope goes with the monitor. */
	void (*start)(void *state, struct client *client, struct scope *scope);
	/* A session came to rest if `event->came_to_rest` is set. */
	void (*event)(void *state, const struct fleet_event *event);
	/* With no job left to watch, the monitor still waits while this is true. */
	bool (*is_busy)(const void *state);
};

/* Ends with NULL. */
extern const struct monitor_duty *const monitor_duties[];
