/* Timers and deferred calls. They are ours and not libuv's, so that tests can drive the clock. */
#include "loop/private.h"

struct loop_timer {
	struct scope *scope;
	struct list link; /* unlinked while it is stopped */
	uint64_t deadline;
	scope_callback callback;
	void *context;
	bool disposable;
};

static struct loop_timer *timer_at(const struct list *link)
{
	return CONTAINER_OF(link, struct loop_timer, link);
}

static void release_timer(void *timer)
{
	loop_timer_stop(timer);
}

struct loop_timer *loop_timer_create(struct scope *scope, scope_callback callback, void *context)
{
	struct scope *own = scope_create(scope);
	struct loop_timer *timer = scope_alloc(own, sizeof(*timer));
	*timer = (struct loop_timer){.scope = own, .callback = callback, .context = context};
	scope_on_destroy(own, release_timer, timer);
	return timer;
}

void loop_timer_destroy(struct loop_timer *timer)
{
	if (timer)
		scope_destroy(timer->scope);
}

/* The link that a timer goes before. Short delays are found from the front, long from the back. */
static struct list *find_place(struct list *timers, uint64_t deadline)
{
	struct list *front = timers->next, *back = timers->previous;
	while (front != timers && timer_at(front)->deadline <= deadline) {
		if (timer_at(back)->deadline <= deadline)
			return back->next;
		front = front->next;
		back = back->previous;
	}
	return front;
}

void loop_timer_start(struct loop_timer *timer, uint64_t delay_ms)
{
	struct loop *loop = scope_loop(timer->scope);
	uint64_t now = loop_now(loop);
	loop_timer_stop(timer);
	timer->deadline = delay_ms < UINT64_MAX - now ? now + delay_ms : UINT64_MAX;
	list_append(find_place(&loop->timers, timer->deadline), &timer->link);
}

void loop_timer_stop(struct loop_timer *timer)
{
	list_remove(&timer->link);
}

bool loop_timer_running(const struct loop_timer *timer)
{
	return timer->link.next != NULL;
}

void loop_defer(struct scope *scope, scope_callback callback, void *context)
{
	struct loop_timer *timer = loop_timer_create(scope, callback, context);
	timer->disposable = true;
	loop_timer_start(timer, 0);
}

uint64_t loop_next_deadline(const struct loop *loop)
{
	return list_empty(&loop->timers) ? UINT64_MAX : timer_at(loop->timers.next)->deadline;
}

void loop_fire_timers(struct loop *loop)
{
	struct list due;
	list_init(&due);
	for (uint64_t now = loop_now(loop); loop_next_deadline(loop) <= now;)
		list_append(&due, list_pop(&loop->timers));

	for (struct list *link; (link = list_pop(&due));) {
		struct loop_timer *timer = timer_at(link);
		scope_callback callback = timer->callback;
		void *context = timer->context;
		if (timer->disposable)
			loop_timer_destroy(timer);
		loop->events++;
		callback(context);
	}
}
