#include <stdlib.h>

#include "base/clock.h"
#include "server/internal.h"

struct server_timer {
	struct list link; /* among those waiting, or those due */
	struct server_timers *timers;
	uint64_t deadline_ms;
	bool running;
	void (*callback)(void *context);
	void *context;
};

static struct server_timer *timer_of(struct list *link)
{
	return CONTAINER_OF(link, struct server_timer, link);
}

struct server_timer *server_timer_create(struct server *server, void (*callback)(void *context),
                                         void *context)
{
	struct server_timer *timer = xmalloc(sizeof(*timer));
	*timer = (struct server_timer){
		.timers = &server->timers, .callback = callback, .context = context};
	return timer;
}

void server_timer_destroy(struct server_timer *timer)
{
	if (!timer)
		return;
	server_timer_stop(timer);
	free(timer);
}

/* An alarm that is too early is left to ring in vain, which is cheaper than moving it each time. */
static void ring_by(struct server_timers *timers, uint64_t deadline_ms)
{
	if (timers->alarm_ms != 0 && timers->alarm_ms <= deadline_ms)
		return;
	timers->alarm_ms = deadline_ms;
	event_queue_set_alarm(CONTAINER_OF(timers, struct server, timers)->queue, deadline_ms);
}

void server_timer_start(struct server_timer *timer, uint64_t delay_ms)
{
	struct server_timers *timers = timer->timers;
	server_timer_stop(timer);
	timer->running = true;
	if (delay_ms == 0) {
		list_append(&timers->due, &timer->link);
		return;
	}
	timer->deadline_ms = clock_monotonic_ms() + delay_ms;
	struct list *later = timers->waiting.next;
	while (later != &timers->waiting && timer_of(later)->deadline_ms <= timer->deadline_ms)
		later = later->next;
	/* The list is a ring, so its "end" is just before whichever link is given as its head. */
	list_append(later, &timer->link);
	ring_by(timers, timer->deadline_ms);
}

void server_timer_stop(struct server_timer *timer)
{
	list_remove(&timer->link);
	timer->running = false;
}

bool server_timer_running(const struct server_timer *timer)
{
	return timer->running;
}

void server_timers_ring(struct server_timers *timers)
{
	timers->alarm_ms = 0;
	uint64_t now = clock_monotonic_ms();
	while (!list_empty(&timers->waiting) && timer_of(timers->waiting.next)->deadline_ms <= now)
		list_append(&timers->due, list_pop(&timers->waiting));
	if (!list_empty(&timers->waiting))
		ring_by(timers, timer_of(timers->waiting.next)->deadline_ms);
}

void server_timers_run_due(struct server_timers *timers)
{
	/* A timer that starts itself again waits for the next turn. */
	struct list turn;
	list_init(&turn);
	for (struct list *link; (link = list_pop(&timers->due));)
		list_append(&turn, link);
	for (struct list *link; (link = list_pop(&turn));) {
		struct server_timer *timer = timer_of(link);
		timer->running = false;
		timer->callback(timer->context);
	}
}
