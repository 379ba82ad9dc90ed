#include "client/core/poller.h"

#include <string.h>

enum {
	CHEAP_INTERVAL_MS = 2000,
	COSTLY_INTERVAL_MS = 10000,
	/* A key that was refused stays refused, and some servers count the tries. */
	DENIED_INTERVAL_MS = 60000,
};

static void ask_now(void *context)
{
	struct poller *poller = context;
	poller->asking = true;
	poller->stale = false;
	poller->ask(poller);
}

void poller_init(struct poller *poller, struct scope *scope, struct backend *backend,
                 void (*ask)(struct poller *poller))
{
	*poller = (struct poller){.scope = scope, .backend = backend, .ask = ask};
	poller->timer = loop_timer_create(scope, ask_now, poller);
	poller_refresh(poller);
}

void poller_refresh(struct poller *poller)
{
	if (poller->asking)
		poller->stale = true;
	else
		loop_timer_start(poller->timer, 0);
}

static uint64_t next_delay(const struct poller *poller)
{
	if (poller->stale)
		return 0;
	if (poller->error.kind == ERROR_DENIED)
		return DENIED_INTERVAL_MS;
	return backend_can(poller->backend, CAN_LIST_CHEAPLY) ? CHEAP_INTERVAL_MS
	                                                      : COSTLY_INTERVAL_MS;
}

bool poller_answered(struct poller *poller, const struct error *error)
{
	struct error outcome = error ? *error : (struct error){0};
	bool changed = !poller->loaded || outcome.kind != poller->error.kind ||
	               strcmp(outcome.cause, poller->error.cause) != 0;
	poller->error = outcome;
	poller->loaded = true;
	poller->asking = false;
	loop_timer_start(poller->timer, next_delay(poller));
	return changed;
}

const struct error *poller_error(const struct poller *poller)
{
	return poller->error.kind == ERROR_NONE ? NULL : &poller->error;
}
