/* What the modules of this folder share about the loop. Nothing outside sees libuv. */
#pragma once

#include <uv.h>

#include "base/list.h"
#include "loop/loop.h"

struct dialer;
struct websocket_hub;

struct loop {
	uv_loop_t uv;
	uv_prepare_t before_sleep;
	uv_timer_t alarm; /* only ends the sleep: timers fire between libuv's turns */
	struct scope *scope;
	struct list timers; /* running ones, soonest first */
	struct list hooks;
	uint64_t manual_now;     /* 0 with a real clock */
	uint64_t events;         /* counts callbacks, so that loop_settle knows when all is quiet */
	struct list queued_work; /* waiting for a thread */
	uv_timer_t work_retry;
	size_t jobs; /* on a thread now, those that have `interrupt` apart */
	bool stopping;

	/* Set up on first use, to keep the start quick. They outlive every scope of a caller. */
	struct scope *services;
	struct dialer *dialer;
	struct websocket_hub *websocket_hub;
};

NEVER_NULL struct scope *scope_create_root(struct loop *loop);

/* Fires the timers that are due, but none that one of them starts. */
void loop_fire_timers(struct loop *loop);
/* When the next timer is due, or UINT64_MAX. */
uint64_t loop_next_deadline(const struct loop *loop);

/* A scope cleanup for a libuv handle that was allocated by itself: closes it, then frees it. */
void loop_release_handle(void *handle);
