#include <stdlib.h>
#include <sys/timerfd.h>
#include <unistd.h>

#include "base/clock.h"
#include "server/internal.h"

struct server_timer {
	struct list link; /* among those waiting, or those due */
	struct server_events *events;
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
		.events = &server->events, .callback = callback, .context = context};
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
static void ring_by(struct server_events *events, uint64_t deadline_ms)
{
	if (events->alarm_ms != 0 && events->alarm_ms <= deadline_ms)
		return;
	events->alarm_ms = deadline_ms;
	const struct itimerspec when = {
		.it_value = {(time_t)(deadline_ms / 1000), (long)(deadline_ms % 1000) * 1000000}};
	timerfd_settime(events->alarm_fd, TFD_TIMER_ABSTIME, &when, NULL);
}

void server_timer_start(struct server_timer *timer, uint64_t delay_ms)
{
	struct server_events *events = timer->events;
	server_timer_stop(timer);
	timer->running = true;
	if (delay_ms == 0) {
		list_append(&events->due, &timer->link);
		return;
	}
	timer->deadline_ms = clock_monotonic_ms() + delay_ms;
	struct list *later = events->waiting.next;
	while (later != &events->waiting && timer_of(later)->deadline_ms <= timer->deadline_ms)
		later = later->next;
	/* The list is a ring, so its "end" is just before whichever link is given as its head. */
	list_append(later, &timer->link);
	ring_by(events, timer->deadline_ms);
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

static void on_alarm(void *context, unsigned ready)
{
	struct server_events *events = context;
	uint64_t rings;
	if (read(events->alarm_fd, &rings, sizeof(rings)) < 0)
		return;
	events->alarm_ms = 0;
	uint64_t now = clock_monotonic_ms();
	while (!list_empty(&events->waiting) && timer_of(events->waiting.next)->deadline_ms <= now)
		list_append(&events->due, list_pop(&events->waiting));
	if (!list_empty(&events->waiting))
		ring_by(events, timer_of(events->waiting.next)->deadline_ms);
}

void server_timers_run_due(struct server_events *events)
{
	/* A timer that starts itself again waits for the next turn. */
	struct list turn;
	list_init(&turn);
	for (struct list *link; (link = list_pop(&events->due));)
		list_append(&turn, link);
	for (struct list *link; (link = list_pop(&turn));) {
		struct server_timer *timer = timer_of(link);
		timer->running = false;
		timer->callback(timer->context);
	}
}

bool server_timers_init(struct server *server)
{
	struct server_events *events = &server->events;
	events->alarm_fd = timerfd_create(CLOCK_MONOTONIC, TFD_CLOEXEC | TFD_NONBLOCK);
	if (events->alarm_fd < 0)
		return false;
	events->alarm_watch = server_watch_create(server, events->alarm_fd, on_alarm, events);
	server_watch_set(events->alarm_watch, SERVER_READABLE);
	return true;
}

void server_timers_finish(struct server_events *events)
{
	if (!events->alarm_watch)
		return;
	server_watch_destroy(events->alarm_watch);
	close(events->alarm_fd);
	events->alarm_fd = -1;
}
