#include "client/core/refresher.h"

#include <string.h>

enum {
	CHEAP_INTERVAL_MS = 2000,
	COSTLY_INTERVAL_MS = 10000,
	/* A key that was refused stays refused, and some servers count the tries. */
	DENIED_INTERVAL_MS = 60000,
};

static void ask_now(void *context)
{
	struct refresher *refresher = context;
	refresher->asking = true;
	refresher->stale = false;
	refresher->ask(refresher);
}

void refresher_init(struct refresher *refresher, struct scope *scope, struct backend *backend,
                    void (*ask)(struct refresher *refresher))
{
	*refresher = (struct refresher){.scope = scope, .backend = backend, .ask = ask};
	refresher->timer = loop_timer_create(scope, ask_now, refresher);
	refresher_ask_again(refresher);
}

void refresher_ask_again(struct refresher *refresher)
{
	if (refresher->asking)
		refresher->stale = true;
	else
		loop_timer_start(refresher->timer, 0);
}

static uint64_t next_delay(const struct refresher *refresher)
{
	if (refresher->stale)
		return 0;
	if (refresher->error.kind == ERROR_DENIED)
		return DENIED_INTERVAL_MS;
	return backend_can(refresher->backend, CAN_LIST_CHEAPLY) ? CHEAP_INTERVAL_MS
	                                                         : COSTLY_INTERVAL_MS;
}

bool refresher_answered(struct refresher *refresher, const struct error *error)
{
	struct error outcome = error ? *error : (struct error){0};
	bool changed = !refresher->loaded || outcome.kind != refresher->error.kind ||
	               strcmp(outcome.cause, refresher->error.cause) != 0;
	refresher->error = outcome;
	refresher->loaded = true;
	refresher->asking = false;
	loop_timer_start(refresher->timer, next_delay(refresher));
	return changed;
}

const struct error *refresher_error(const struct refresher *refresher)
{
	return refresher->error.kind == ERROR_NONE ? NULL : &refresher->error;
}
