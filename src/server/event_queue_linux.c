/*
 * Watches live in an epoll descriptor, so that libwebsockets polls one for all of them. The alarm
 * is a timerfd: version 4.1 spins through the last millisecond of each of its own timers.
 */
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/epoll.h>
#include <sys/timerfd.h>
#include <unistd.h>

#include "base/clock.h"
#include "server/internal.h"

enum {
	/* Under a frame. Each turn of the loop polls every connection, which adds up. */
	UNHURRIED_REST_MS = 12,
	EVENT_BATCH = 64,
};

struct watch_set {
	int epoll_fd;
	struct epoll_event batch[EVENT_BATCH];
	int batch_count;
};

struct event_queue {
	struct server *server;
	struct watch_set prompt;
	bool is_ready;              /* some watch in it is */
	struct watch_set unhurried; /* itself a watch in the first */
	struct server_watch *unhurried_watch;
	struct server_timer *unhurried_rest;
	uint64_t unhurried_served_ms;
	int alarm_fd;
	struct server_watch *alarm_watch;
};

struct server_watch {
	struct event_queue *queue;
	int fd;
	unsigned wanted;
	server_watch_callback *callback;
	void *context;
};

struct server_watch *server_watch_create(struct server *server, int fd,
                                         server_watch_callback *callback, void *context)
{
	struct server_watch *watch = xmalloc(sizeof(*watch));
	*watch = (struct server_watch){server->queue, fd, 0, callback, context};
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
	drop_from_batch(&watch->queue->prompt, watch);
	drop_from_batch(&watch->queue->unhurried, watch);
	free(watch);
}

/* epoll reports a hang-up even when asked for nothing, so an idle watch is in no set. */
static struct watch_set *set_for(struct event_queue *queue, unsigned wanted)
{
	if (!(wanted & (SERVER_READABLE | SERVER_WRITABLE)))
		return NULL;
	return wanted & SERVER_UNHURRIED ? &queue->unhurried : &queue->prompt;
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
	const struct watch_set *from = set_for(watch->queue, watch->wanted);
	const struct watch_set *to = set_for(watch->queue, wanted);
	if (from && from != to)
		epoll_ctl(from->epoll_fd, EPOLL_CTL_DEL, watch->fd, NULL);
	if (to)
		epoll_ctl(to->epoll_fd, from == to ? EPOLL_CTL_MOD : EPOLL_CTL_ADD, watch->fd,
		          &event);
	watch->wanted = wanted;
}

static void dispatch(struct watch_set *set)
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
	struct event_queue *queue = context;
	uint64_t now = clock_monotonic_ms();
	if (now - queue->unhurried_served_ms <= 2 * UNHURRIED_REST_MS) {
		server_watch_set(queue->unhurried_watch, 0);
		server_timer_start(queue->unhurried_rest, UNHURRIED_REST_MS);
	}
	queue->unhurried_served_ms = now;
	dispatch(&queue->unhurried);
}

static void end_rest(void *context)
{
	struct event_queue *queue = context;
	server_watch_set(queue->unhurried_watch, SERVER_READABLE);
}

int event_queue_on_event(struct lws *wsi, enum lws_callback_reasons reason)
{
	if (reason == LWS_CALLBACK_RAW_RX_FILE) {
		struct server *server = lws_context_user(lws_get_context(wsi));
		server->queue->is_ready = true;
	}
	return 0;
}

void event_queue_dispatch(struct event_queue *queue)
{
	if (queue->is_ready)
		dispatch(&queue->prompt);
	queue->is_ready = false;
}

static void on_alarm(void *context, unsigned ready)
{
	struct event_queue *queue = context;
	uint64_t rings;
	if (read(queue->alarm_fd, &rings, sizeof(rings)) > 0)
		server_timers_ring(&queue->server->timers);
}

void event_queue_set_alarm(struct event_queue *queue, uint64_t deadline_ms)
{
	const struct itimerspec when = {
		.it_value = {(time_t)(deadline_ms / 1000), (long)(deadline_ms % 1000) * 1000000}};
	timerfd_settime(queue->alarm_fd, TFD_TIMER_ABSTIME, &when, NULL);
}

bool event_queue_create(struct server *server, struct error *error)
{
	struct event_queue *queue = server->queue = xcalloc(1, sizeof(*queue));
	queue->server = server;
	queue->prompt.epoll_fd = epoll_create1(EPOLL_CLOEXEC);
	queue->unhurried.epoll_fd = epoll_create1(EPOLL_CLOEXEC);
	queue->alarm_fd = timerfd_create(CLOCK_MONOTONIC, TFD_CLOEXEC | TFD_NONBLOCK);
	if (queue->prompt.epoll_fd < 0 || queue->unhurried.epoll_fd < 0 || queue->alarm_fd < 0)
		return error_set_errno(error, errno, "cannot create an event queue");

	queue->unhurried_watch =
		server_watch_create(server, queue->unhurried.epoll_fd, serve_unhurried, queue);
	queue->unhurried_rest = server_timer_create(server, end_rest, queue);
	end_rest(queue);
	queue->alarm_watch = server_watch_create(server, queue->alarm_fd, on_alarm, queue);
	server_watch_set(queue->alarm_watch, SERVER_READABLE);

	/* libwebsockets closes what it is given, and watches may outlast it. */
	lws_sock_file_fd_type duplicate = {
		.filefd = fcntl(queue->prompt.epoll_fd, F_DUPFD_CLOEXEC, 0)};
	return (duplicate.filefd >= 0 &&
	        lws_adopt_descriptor_vhost(server->vhost, LWS_ADOPT_RAW_FILE_DESC, duplicate,
	                                   EVENT_QUEUE_PROTOCOL, NULL)) ||
	       error_set(error, ERROR_SYSTEM, "libwebsockets refused the event queue");
}

void event_queue_destroy(struct event_queue *queue)
{
	if (!queue)
		return;
	server_watch_destroy(queue->unhurried_watch);
	server_timer_destroy(queue->unhurried_rest);
	server_watch_destroy(queue->alarm_watch);
	close(queue->alarm_fd);
	close(queue->unhurried.epoll_fd);
	close(queue->prompt.epoll_fd);
	free(queue);
}
