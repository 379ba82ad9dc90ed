#include "client/core/refresher.h"

#include <string.h>

enum {
	CHEAP_INTERVAL_MS = 2000,
	COSTLY_INTERVAL_MS = 10000,
	/* A key that was refused stays refused, and some servers count the tries. */
	DENIED_INTERVAL_MS = 60000,
	/* However often a server says that something has changed. */
	PUSH_DELAY_MS = 20,
	/* Over a network. Nearby, it costs little to try again with each poll. */
	DECLINED_FOR_MS = 60000,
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

static void ask_after_push(void *context)
{
	refresher_ask_again(context);
}

void refresher_follow(struct refresher *refresher, refresher_follower *follow,
                      void (*push_ended)(struct refresher *refresher))
{
	refresher->follow = follow;
	refresher->push_ended = push_ended;
	refresher->push_timer = loop_timer_create(refresher->scope, ask_after_push, refresher);
}

static void on_push(void *context, struct span bytes)
{
	struct refresher *refresher = context;
	refresher->mode = REFRESH_BY_PUSH;
	if (!loop_timer_running(refresher->push_timer))
		loop_timer_start(refresher->push_timer, PUSH_DELAY_MS);
}

static void on_push_ended(void *context, const struct error *error)
{
	struct refresher *refresher = context;
	bool was_pushing = refresher->mode == REFRESH_BY_PUSH;
	refresher->mode = REFRESH_BY_POLLING;
	if (was_pushing)
		loop_timer_start(refresher->push_timer, PUSH_DELAY_MS);
	bool has_declined = !was_pushing && !(error && error->kind == ERROR_STOPPED);
	if (has_declined && !backend_can(refresher->backend, IS_NEARBY))
		refresher->follow_from_ms =
			loop_now(scope_loop(refresher->scope)) + DECLINED_FOR_MS;
	if (!has_declined && refresher->push_ended)
		refresher->push_ended(refresher);
}

static void start_following(struct refresher *refresher)
{
	if (!refresher->follow || refresher->mode != REFRESH_BY_POLLING ||
	    !backend_can(refresher->backend, CAN_PUSH_CHANGES) ||
	    loop_now(scope_loop(refresher->scope)) < refresher->follow_from_ms)
		return;
	refresher->mode = REFRESH_CONNECTING;
	refresher->follow(refresher, on_push, on_push_ended);
}

void refresher_expire_in(struct refresher *refresher, uint64_t delay_ms)
{
	if (!loop_timer_running(refresher->timer))
		loop_timer_start(refresher->timer, delay_ms);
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
	if (error || refresher->stale || refresher->mode != REFRESH_BY_PUSH)
		loop_timer_start(refresher->timer, next_delay(refresher));
	if (!error)
		start_following(refresher);
	return changed;
}

const struct error *refresher_error(const struct refresher *refresher)
{
	return refresher->error.kind == ERROR_NONE ? NULL : &refresher->error;
}
