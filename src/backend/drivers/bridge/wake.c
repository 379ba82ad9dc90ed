#include "backend/drivers/bridge/wake.h"

#include <string.h>

#include "backend/drivers/bridge/lease.h"
#include "backend/wire/endpoint.h"
#include "backend/wire/request.h"
#include "base/list.h"
#include "loop/loop.h"

enum {
	/* Saves the calls of one command a round trip each. Short, as others can stop a sandbox. */
	STATE_TRUSTED_MS = 2000,
	LEASE_RETRY_MS = 25,
};

/* A sandbox that is being woken, or whose state was seen a moment ago. */
struct wake_state {
	struct list in_backend;
	struct backend *backend;
	struct scope *scope;
	const char *sandbox;
	bool running;
	bool found_stopped;
	struct loop_timer *expiry;

	operation *wake; /* NULL unless it is being woken */
	struct list waiters;
	struct lease *lease;
	struct loop_timer *retry;
	struct call *request; /* while `wake` has it */
	struct error failure;
	uint64_t retry_after_ms;
};

struct wake_waiter {
	struct list in_state;
	struct call *call;
	operation *proceed;
	struct error failure;
};

static void unlink_item(void *item)
{
	list_remove(item);
}

static void resume_waiter(void *context)
{
	const struct wake_waiter *waiter = context;
	if (waiter->failure.kind == ERROR_NONE)
		waiter->proceed(waiter->call);
	else
		call_end(waiter->call, &waiter->failure);
}

static void conclude(void *context, bool taken)
{
	struct wake_state *state = context;
	state->wake = NULL;
	loop_timer_start(state->expiry, STATE_TRUSTED_MS);
	for (struct list *item; (item = list_pop(&state->waiters));) {
		struct wake_waiter *waiter = CONTAINER_OF(item, struct wake_waiter, in_state);
		waiter->failure = state->failure;
		waiter->call->retry_after_ms = state->retry_after_ms;
		loop_defer(waiter->call->scope, resume_waiter, waiter);
	}
}

static void on_woken(void *context, const struct error *error)
{
	struct wake_state *state = context;
	state->running = !error;
	state->failure = error ? *error : (struct error){0};
	state->retry_after_ms = state->request->retry_after_ms;
	lease_give_back(state->lease, conclude, state);
}

static void on_lease_tried(void *context, bool taken)
{
	struct wake_state *state = context;
	if (taken) {
		state->request =
			call_begin(state->backend, state->scope, state->sandbox, on_woken, state);
		state->wake(state->request);
	} else if (list_empty(&state->waiters)) {
		conclude(state, false);
	} else {
		loop_timer_start(state->retry, LEASE_RETRY_MS);
	}
}

static void try_lease(void *context)
{
	struct wake_state *state = context;
	lease_try(state->lease, on_lease_tried, state);
}

static void release(void *context)
{
	struct wake_state *state = context;
	list_remove(&state->in_backend);
	while (list_pop(&state->waiters))
		continue;
}

static void expire(void *context)
{
	const struct wake_state *state = context;
	scope_destroy(state->scope);
}

static struct wake_state *state_of(const struct call *call)
{
	static const char owner;
	struct list *states = backend_state_list(call->backend, &owner);
	LIST_FOR_EACH (struct wake_state, state, states, in_backend)
		if (strcmp(state->sandbox, call->sandbox) == 0)
			return state;

	struct scope *scope = scope_create(backend_scope(call->backend));
	struct wake_state *state = scope_alloc(scope, sizeof(*state));
	*state = (struct wake_state){
		.backend = call->backend,
		.scope = scope,
		.sandbox = scope_strdup(scope, call->sandbox),
		.expiry = loop_timer_create(scope, expire, state),
		.retry = loop_timer_create(scope, try_lease, state),
	};
	list_init(&state->waiters);
	list_append(states, &state->in_backend);
	scope_on_destroy(scope, release, state);
	loop_timer_start(state->expiry, STATE_TRUSTED_MS);
	return state;
}

void wake_then(struct call *call, operation *wake, operation *proceed)
{
	struct wake_state *state = state_of(call);
	if (state->running) {
		proceed(call);
		return;
	}
	struct wake_waiter *waiter = scope_alloc(call->scope, sizeof(*waiter));
	*waiter = (struct wake_waiter){.call = call, .proceed = proceed};
	list_append(&state->waiters, &waiter->in_state);
	scope_on_destroy(call->scope, unlink_item, &waiter->in_state);
	if (state->wake)
		return;
	state->wake = wake;
	loop_timer_stop(state->expiry);
	if (!state->lease)
		state->lease = lease_create(state->scope,
		                            route_format(call, "%s %s", call_endpoint(call)->url,
		                                         sandbox_id_of(call->sandbox).text));
	try_lease(state);
}

void wake_note_state(const struct call *call, bool running)
{
	struct wake_state *state = state_of(call);
	state->found_stopped = !running || (state->wake && state->found_stopped);
	if (state->wake)
		return;
	state->running = running;
	loop_timer_start(state->expiry, STATE_TRUSTED_MS);
}

bool wake_found_stopped(const struct call *call)
{
	return state_of(call)->found_stopped;
}
