/* libwebsockets polls a duplicate of each watched descriptor, and keeps the alarm. */
#include <fcntl.h>
#include <stdlib.h>

#include "base/clock.h"
#include "server/internal.h"

enum {
	ADOPTION_RETRY_MS = 100,
};

struct event_queue {
	struct server *server;
	lws_sorted_usec_list_t alarm;
};

struct server_watch {
	struct server *server;
	int fd;
	unsigned wanted, ready;
	server_watch_callback *callback;
	void *context;
	struct lws *duplicate; /* NULL while nothing is wanted, and after a hang-up */
	/* Not from libwebsockets' callback, after which it would undo what is asked for there. */
	struct server_timer *report;
};

static void let_go(struct server_watch *watch)
{
	if (!watch->duplicate)
		return;
	lws_set_opaque_user_data(watch->duplicate, NULL);
	lws_set_timeout(watch->duplicate, PENDING_TIMEOUT_USER_OK, LWS_TO_KILL_ASYNC);
	watch->duplicate = NULL;
}

static bool adopt(struct server_watch *watch)
{
	lws_sock_file_fd_type descriptor = {.filefd = fcntl(watch->fd, F_DUPFD_CLOEXEC, 0)};
	if (descriptor.filefd < 0)
		return false;
	watch->duplicate = lws_adopt_descriptor_vhost(watch->server->vhost, LWS_ADOPT_RAW_FILE_DESC,
	                                              descriptor, EVENT_QUEUE_PROTOCOL, NULL);
	if (watch->duplicate)
		lws_set_opaque_user_data(watch->duplicate, watch);
	return watch->duplicate != NULL;
}

static void arm(struct server_watch *watch)
{
	if (!watch->wanted || watch->server->stopping) {
		let_go(watch);
	} else if (watch->duplicate || adopt(watch)) {
		lws_rx_flow_control(watch->duplicate, (watch->wanted & SERVER_READABLE) != 0);
		if (watch->wanted & SERVER_WRITABLE)
			lws_callback_on_writable(watch->duplicate);
	} else {
		server_timer_start(watch->report, ADOPTION_RETRY_MS);
	}
}

static void report(void *context)
{
	struct server_watch *watch = context;
	unsigned ready = watch->ready & watch->wanted;
	watch->ready = 0;
	arm(watch);
	if (ready)
		watch->callback(watch->context, ready);
}

struct server_watch *server_watch_create(struct server *server, int fd,
                                         server_watch_callback *callback, void *context)
{
	struct server_watch *watch = xmalloc(sizeof(*watch));
	*watch = (struct server_watch){
		.server = server,
		.fd = fd,
		.callback = callback,
		.context = context,
		.report = server_timer_create(server, report, watch),
	};
	return watch;
}

void server_watch_destroy(struct server_watch *watch)
{
	if (!watch)
		return;
	let_go(watch);
	server_timer_destroy(watch->report);
	free(watch);
}

void server_watch_set(struct server_watch *watch, unsigned wanted)
{
	wanted &= SERVER_READABLE | SERVER_WRITABLE;
	if (wanted == watch->wanted)
		return;
	watch->wanted = wanted;
	arm(watch);
}

int event_queue_on_event(struct lws *wsi, enum lws_callback_reasons reason)
{
	unsigned ready = reason == LWS_CALLBACK_RAW_RX_FILE          ? SERVER_READABLE
	                 : reason == LWS_CALLBACK_RAW_WRITEABLE_FILE ? SERVER_WRITABLE
	                 : reason == LWS_CALLBACK_RAW_CLOSE_FILE ? SERVER_READABLE | SERVER_WRITABLE
	                                                         : 0;
	if (!ready)
		return 0;
	struct server_watch *watch = lws_get_opaque_user_data(wsi);
	if (!watch)
		return -1;
	if (reason == LWS_CALLBACK_RAW_CLOSE_FILE) {
		lws_set_opaque_user_data(wsi, NULL);
		watch->duplicate = NULL;
	}
	watch->ready |= ready;
	server_timer_start(watch->report, 0);
	return 0;
}

/* Each watch reports through a timer of its own. */
void event_queue_dispatch(struct event_queue *queue)
{
}

static void on_alarm(lws_sorted_usec_list_t *alarm)
{
	struct server *server = CONTAINER_OF(alarm, struct event_queue, alarm)->server;
	server_timers_ring(&server->timers);
	/* libwebsockets is about to sleep. */
	lws_cancel_service(server->context);
}

void event_queue_set_alarm(struct event_queue *queue, uint64_t deadline_ms)
{
	uint64_t now = clock_monotonic_ms();
	lws_usec_t wait_ms = deadline_ms > now ? (lws_usec_t)(deadline_ms - now) : 0;
	if (!queue->server->stopping)
		lws_sul_schedule(queue->server->context, 0, &queue->alarm, on_alarm,
		                 wait_ms * LWS_US_PER_MS);
}

bool event_queue_create(struct server *server, struct error *error)
{
	server->queue = xcalloc(1, sizeof(*server->queue));
	server->queue->server = server;
	return true;
}

void event_queue_destroy(struct event_queue *queue)
{
	free(queue);
}
