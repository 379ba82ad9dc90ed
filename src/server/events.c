#include "server/events.h"

#include <stdlib.h>

#include "server/internal.h"

struct server_watch {
	struct server_events *events;
	int fd;
	unsigned wanted;
	server_watch_callback *callback;
	void *context;
};

struct server_timer {
	lws_sorted_usec_list_t alarm;
	struct list due_link;
	struct server *server;
	bool running;
	void (*callback)(void *context);
	void *context;
};

struct server_watch *server_watch_create(struct server *server, int fd,
                                         server_watch_callback *callback, void *context)
{
	struct server_watch *watch = xmalloc(sizeof(*watch));
	*watch = (struct server_watch){&server->events, fd, 0, callback, context};
	return watch;
}

void server_watch_destroy(struct server_watch *watch)
{
	if (!watch)
		return;
	server_watch_set(watch, 0);
	for (int i = 0; i < watch->events->batch_count; i++)
		if (watch->events->batch[i].data.ptr == watch)
			watch->events->batch[i].data.ptr = NULL;
	free(watch);
}

void server_watch_set(struct server_watch *watch, unsigned wanted)
{
	if (wanted == watch->wanted)
		return;
	struct epoll_event event = {
		.events = (wanted & SERVER_READABLE ? EPOLLIN : 0) |
	                  (wanted & SERVER_WRITABLE ? EPOLLOUT : 0),
		.data.ptr = watch,
	};
	/* epoll reports a hang-up even when asked for nothing, so an idle watch leaves the set. */
	int operation = !wanted ? EPOLL_CTL_DEL : watch->wanted ? EPOLL_CTL_MOD : EPOLL_CTL_ADD;
	epoll_ctl(watch->events->epoll_fd, operation, watch->fd, &event);
	watch->wanted = wanted;
}

void server_events_dispatch(struct server_events *events)
{
	events->batch_count = epoll_wait(events->epoll_fd, events->batch, EVENT_BATCH, 0);
	for (int i = 0; i < events->batch_count; i++) {
		struct server_watch *watch = events->batch[i].data.ptr;
		if (!watch)
			continue;
		uint32_t happened = events->batch[i].events;
		unsigned ready =
			(happened & (EPOLLIN | EPOLLHUP | EPOLLERR) ? SERVER_READABLE : 0) |
			(happened & (EPOLLOUT | EPOLLHUP | EPOLLERR) ? SERVER_WRITABLE : 0);
		if (ready & watch->wanted)
			watch->callback(watch->context, ready & watch->wanted);
	}
	events->batch_count = 0;
}

struct server_timer *server_timer_create(struct server *server, void (*callback)(void *context),
                                         void *context)
{
	struct server_timer *timer = xmalloc(sizeof(*timer));
	*timer = (struct server_timer){.server = server, .callback = callback, .context = context};
	return timer;
}

void server_timer_destroy(struct server_timer *timer)
{
	if (!timer)
		return;
	server_timer_stop(timer);
	free(timer);
}

/* Alarms ring just before libwebsockets sleeps, so it has to be woken for the timer to run. */
static void on_alarm(lws_sorted_usec_list_t *alarm)
{
	struct server_timer *timer = CONTAINER_OF(alarm, struct server_timer, alarm);
	list_append(&timer->server->events.due, &timer->due_link);
	lws_cancel_service(timer->server->context);
}

void server_timer_start(struct server_timer *timer, uint64_t delay_ms)
{
	server_timer_stop(timer);
	timer->running = true;
	if (delay_ms == 0)
		list_append(&timer->server->events.due, &timer->due_link);
	else
		lws_sul_schedule(timer->server->context, 0, &timer->alarm, on_alarm,
		                 (lws_usec_t)delay_ms * LWS_US_PER_MS);
}

void server_timer_stop(struct server_timer *timer)
{
	lws_sul_cancel(&timer->alarm);
	list_remove(&timer->due_link);
	timer->running = false;
}

bool server_timer_running(const struct server_timer *timer)
{
	return timer->running;
}

void server_events_run_due(struct server_events *events)
{
	/* A timer that starts itself again waits for the next turn. */
	struct list turn;
	list_init(&turn);
	for (struct list *link; (link = list_pop(&events->due));)
		list_append(&turn, link);
	for (struct list *link; (link = list_pop(&turn));) {
		struct server_timer *timer = CONTAINER_OF(link, struct server_timer, due_link);
		timer->running = false;
		timer->callback(timer->context);
	}
}
