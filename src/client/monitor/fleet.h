/*
 * What happens in a set of sandboxes, as events. Agents push it. On a bridge the lists are polled,
 * and each running session is attached to, read-only. It wakes no sandbox, and keeps none awake.
 */
#pragma once

#include "backend/sandboxes.h"
#include "client/attention/attention.h"
#include "client/core/ref.h"

enum fleet_event_type {
	FLEET_STARTED,
	FLEET_ATTENTION, /* the job's attention has changed; it still runs */
	FLEET_EXITED,    /* or is no longer listed, and then its status is unknown */
	FLEET_SANDBOX,   /* `state`; SANDBOX_UNKNOWN once it is removed. Only under a pattern. */
	FLEET_TROUBLE,   /* `error` says why it cannot be watched, and is NULL once it can again */
	FLEET_LISTED,    /* all events of the latest change in this sandbox have been told */
};

struct fleet_event {
	enum fleet_event_type type;
	struct job_ref subject; /* with no id for a sandbox, and no name either for an endpoint */
	struct ref_text target; /* the subject as a user would type it */
	bool initial;           /* it was so already when watching began */
	struct attention attention;
	bool came_to_rest; /* it was working until now */
	struct exit_status exit;
	enum sandbox_state state;
	const struct error *error;
	size_t running; /* with FLEET_LISTED: how many of its jobs */
};

struct fleet;

/* It may call fleet_remove_sandbox, and must not destroy the fleet's scope. */
typedef void fleet_listener(void *context, const struct fleet_event *event);

/*
 * It lasts as long as `scope`. With `insists`, it also attaches where that keeps a sandbox awake;
 * otherwise such a sandbox gives FLEET_TROUBLE, with ERROR_UNSUPPORTED.
 */
NEVER_NULL struct fleet *fleet_create(struct client *client, struct scope *scope, bool insists,
                                      fleet_listener *listener, void *context);
/* Every sandbox that matches, now or later. Fails if the endpoint is unknown. */
bool fleet_add_pattern(struct fleet *fleet, const struct target *pattern, struct error *error);
/* Adding one again makes it look again, which ends in FLEET_LISTED or FLEET_TROUBLE. */
void fleet_add_sandbox(struct fleet *fleet, const struct sandbox_ref *sandbox);
void fleet_remove_sandbox(struct fleet *fleet, const struct sandbox_ref *sandbox);
/* Whether it has no pattern and no sandbox. */
bool fleet_is_empty(const struct fleet *fleet);

/* Whether trying again will not help. */
bool fleet_trouble_is_final(const struct error *error);
