#include "server/events.h"

#include <stdlib.h>
#include <unistd.h>

#include "base/clock.h"
#include "server/internal.h"

enum {
	/* Under a frame. Each turn of the loop polls every connection, which adds up. */
	UNHURRIED_REST_MS = 12,
};

struct server_watch {
	struct server_events *events;
	int fd;
	unsigned wanted;
	server_watch_callback *callback;
	void *context;
};

struct server_watch *server_watch_create(struct server *server, int fd,
                                         server_watch_callback *callback, void *context)
{
	struct server_watch *watch = xmalloc(sizeof(*watch));
	*watch = (struct server_watch){&server->events, fd, 0, callback, context};
	return watch;
}

static void drop_from_batch(struct watch_set *set, const struct server_watch *watch)
{
	for (int i = 0; i < set->batch_count; i++) {
		if (set->batch[i].data.ptr == watch)
			set->batch[i].data.ptr = NULL;
	}
}

void server_watch_destroy(struct server_watch *watch)
{
	if (!watch)
		return;
	server_watch_set(watch, 0);
	drop_from_batch(&watch->events->prompt, watch);
	drop_from_batch(&watch->events->unhurried, watch);
	free(watch);
}

/* epoll reports a hang-up even when asked for nothing, so an idle watch is in no set. */
static struct watch_set *set_for(struct server_events *events, unsigned wanted)
{
	if (!(wanted & (SERVER_READABLE | SERVER_WRITABLE)))
		return NULL;
	return wanted & SERVER_UNHURRIED ? &events->unhurried : &events->prompt;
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
	const struct watch_set *from = set_for(watch->events, watch->wanted);
	const struct watch_set *to = set_for(watch->events, wanted);
	if (from && from != to)
		epoll_ctl(from->epoll_fd, EPOLL_CTL_DEL, watch->fd, NULL);
	if (to)
		epoll_ctl(to->epoll_fd, from == to ? EPOLL_CTL_MOD : EPOLL_CTL_ADD, watch->fd,
		          &event);
	watch->wanted = wanted;
}

void server_events_dispatch(struct watch_set *set)
{
	set->batch_count = epoll_wait(set->epoll_fd, set->batch, EVENT_BATCH, 0);
	for (int i = 0; i < set->batch_count; i++) {
		struct server_watch *watch = set->batch[i].data.ptr;
		if (!watch)
			continue;
		uint32_t happened = set->batch[i].events;
		unsigned ready =
			(happened & (EPOLLIN | EPOLLHUP | EPOLLERR) ? SERVER_READABLE : 0) |
			(happened & (EPOLLOUT | EPOLLHUP | EPOLLERR) ? SERVER_WRITABLE : 0);
		if (ready & watch->wanted)
			watch->callback(watch->context, ready & watch->wanted);
	}
	set->batch_count = 0;
}

/* A rest costs a turn of its own, so there is none unless events come close together. */
static void serve_unhurried(void *context, unsigned ready)
{
	struct server_events *events = context;
	uint64_t now = clock_monotonic_ms();
	if (now - events->unhurried_served_ms <= 2 * UNHURRIED_REST_MS) {
		server_watch_set(events->unhurried_watch, 0);
		server_timer_start(events->unhurried_rest, UNHURRIED_REST_MS);
	}
	events->unhurried_served_ms = now;
	server_events_dispatch(&events->unhurried);
}

static void end_rest(void *context)
{
	struct server_events *events = context;
	server_watch_set(events->unhurried_watch, SERVER_READABLE);
}

bool server_events_init(struct server *server)
{
	struct server_events *events = &server->events;
	events->unhurried.epoll_fd = epoll_create1(EPOLL_CLOEXEC);
	if (events->unhurried.epoll_fd < 0)
		return false;
	events->unhurried_watch =
		server_watch_create(server, events->unhurried.epoll_fd, serve_unhurried, events);
	events->unhurried_rest = server_timer_create(server, end_rest, events);
	events->prompt.epoll_fd = epoll_create1(EPOLL_CLOEXEC);
	if (events->prompt.epoll_fd < 0)
		return false;
	end_rest(events);
	return server_timers_init(server);
}

void server_events_finish(struct server_events *events)
{
	if (!events->unhurried_watch)
		return;
	server_watch_destroy(events->unhurried_watch);
	server_timer_destroy(events->unhurried_rest);
	server_timers_finish(events);
	close(events->unhurried.epoll_fd);
}
