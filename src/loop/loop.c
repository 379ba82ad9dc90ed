#include "loop/loop.h"

#include <signal.h>
#include <stdlib.h>

#include "base/clock.h"
#include "loop/private.h"

enum {
	MANUAL_CLOCK_START = 1000 * 1000
};

struct loop_hook {
	struct list link;
	scope_callback callback;
	void *context;
};

/* A hook may destroy any other, so each is taken off a list that they all can leave. */
static void run_hooks(struct loop *loop)
{
	struct list waiting;
	list_init(&waiting);
	for (struct list *link; (link = list_pop(&loop->hooks));)
		list_append(&waiting, link);
	for (struct list *link; (link = list_pop(&waiting));) {
		list_append(&loop->hooks, link);
		struct loop_hook *hook = CONTAINER_OF(link, struct loop_hook, link);
		hook->callback(hook->context);
	}
}

static void on_alarm(uv_timer_t *alarm)
{
}

static void on_before_sleep(uv_prepare_t *handle)
{
	struct loop *loop = CONTAINER_OF(handle, struct loop, before_sleep);
	run_hooks(loop);

	uint64_t deadline = loop_next_deadline(loop);
	uint64_t now = loop_now(loop);
	if (loop->stopping || deadline <= now) {
		uv_timer_start(&loop->alarm, on_alarm, 0, 0);
	} else if (deadline == UINT64_MAX || loop->manual_now) {
		uv_timer_stop(&loop->alarm);
	} else {
		uv_update_time(&loop->uv);
		uv_timer_start(&loop->alarm, on_alarm, deadline - now, 0);
	}
}

struct loop *loop_create(void)
{
	struct loop *loop = xcalloc(1, sizeof(*loop));
	/* It fails only with no descriptors or memory left, at the very start of the program. */
	if (uv_loop_init(&loop->uv) != 0)
		abort();
	signal(SIGPIPE, SIG_IGN);
	uv_timer_init(&loop->uv, &loop->alarm);
	uv_timer_init(&loop->uv, &loop->work_retry);
	uv_prepare_init(&loop->uv, &loop->before_sleep);
	uv_prepare_start(&loop->before_sleep, on_before_sleep);
	list_init(&loop->timers);
	list_init(&loop->hooks);
	list_init(&loop->queued_work);
	loop->scope = scope_create_root(loop);
	loop->services = scope_create_root(loop);
	return loop;
}

struct loop *loop_create_manual(void)
{
	struct loop *loop = loop_create();
	loop->manual_now = MANUAL_CLOCK_START;
	return loop;
}

/* Programs that were cancelled, and have not ended yet. */
static void abandon_process(uv_handle_t *handle, void *context)
{
	if (handle->type == UV_PROCESS && !uv_is_closing(handle))
		loop_release_handle(handle);
}

void loop_destroy(struct loop *loop)
{
	if (!loop)
		return;
	scope_destroy(loop->scope);
	uv_walk(&loop->uv, abandon_process, NULL);
	uv_close((uv_handle_t *)&loop->before_sleep, NULL);
	uv_close((uv_handle_t *)&loop->alarm, NULL);
	scope_destroy(loop->services);
	uv_run(&loop->uv, UV_RUN_DEFAULT);
	uv_close((uv_handle_t *)&loop->work_retry, NULL);
	uv_run(&loop->uv, UV_RUN_DEFAULT);
	uv_loop_close(&loop->uv);
	free(loop);
}

struct scope *loop_scope(struct loop *loop)
{
	return loop->scope;
}

static void turn(struct loop *loop, uv_run_mode mode)
{
	uv_run(&loop->uv, mode);
	loop_fire_timers(loop);
}

void loop_run_once(struct loop *loop)
{
	turn(loop, UV_RUN_ONCE);
}

void loop_run(struct loop *loop)
{
	while (!loop->stopping)
		loop_run_once(loop);
	loop->stopping = false;
}

void loop_stop(struct loop *loop)
{
	loop->stopping = true;
}

uint64_t loop_now(const struct loop *loop)
{
	return loop->manual_now ? loop->manual_now : clock_monotonic_ms();
}

void loop_settle(struct loop *loop)
{
	uint64_t before;
	do {
		before = loop->events;
		turn(loop, loop->jobs > 0 ? UV_RUN_ONCE : UV_RUN_NOWAIT);
	} while (loop->events != before || loop->jobs > 0);
}

void loop_advance(struct loop *loop, uint64_t milliseconds)
{
	uint64_t target = loop->manual_now + milliseconds;
	loop_settle(loop);
	while (loop->manual_now < target) {
		uint64_t deadline = loop_next_deadline(loop);
		loop->manual_now = deadline < target ? deadline : target;
		loop_settle(loop);
	}
}

static void unlink_hook(void *context)
{
	struct loop_hook *hook = context;
	list_remove(&hook->link);
}

void loop_hook_create(struct scope *scope, scope_callback callback, void *context)
{
	struct loop_hook *hook = scope_alloc(scope, sizeof(*hook));
	*hook = (struct loop_hook){.callback = callback, .context = context};
	list_append(&scope_loop(scope)->hooks, &hook->link);
	scope_on_destroy(scope, unlink_hook, hook);
}

static void free_handle(uv_handle_t *handle)
{
	free(handle);
}

void loop_release_handle(void *handle)
{
	uv_close(handle, free_handle);
}
