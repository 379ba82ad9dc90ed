/* What the files of this folder share. Nothing outside it sees libwebsockets. */
#pragma once

#include <libwebsockets.h>
#include <sys/epoll.h>

#include "base/list.h"
#include "server/channel.h"
#include "server/events.h"
#include "server/exchange.h"

enum {
	EVENT_BATCH = 64,
};

struct watch_set {
	int epoll_fd;
	struct epoll_event batch[EVENT_BATCH];
	int batch_count;
};

/*
 * Watches live in an epoll descriptor that libwebsockets polls. Given a PTY directly, it closes it
 * on a hang-up that comes while reading is paused, and the last output is lost.
 */
struct server_events {
	struct watch_set prompt;
	struct watch_set unhurried; /* itself a watch in the first */
	struct server_watch *unhurried_watch;
	struct server_timer *unhurried_rest;
	uint64_t unhurried_served_ms;

	/* Not libwebsockets' timers: version 4.1 spins through the last millisecond of each. */
	int alarm_fd;
	struct server_watch *alarm_watch;
	uint64_t alarm_ms;   /* for when it is set; 0 if it is not */
	struct list waiting; /* timers, the soonest first */
	struct list due;
};

struct server {
	struct lws_context *context;
	struct lws_vhost *vhost;
	struct server_events events;
	bool stopping;
	size_t channel_count;
	struct server_timer *stop_timer;

	int listener;
	struct server_watch *listener_watch;
	struct server_timer *accept_retry;
	server_handler *handler;
	void *handler_context;

	struct buffer outgoing; /* one message, behind the room that its frame header needs */
};

struct server_connection {
	struct server *server;
	struct lws *wsi;
	struct exchange *exchange;
	struct channel *channel;
	bool dropped;
};

/* Closes the connection from the loop, with nothing more sent. */
void server_connection_drop(struct server_connection *connection);

/* The prompt set's descriptor is the caller's to poll and close. Sets errno on failure. */
bool server_events_init(struct server *server);
void server_events_finish(struct server_events *events);
void server_events_dispatch(struct watch_set *set);
bool server_timers_init(struct server *server);
void server_timers_finish(struct server_events *events);
void server_timers_run_due(struct server_events *events);

/* These return what libwebsockets' callback should. */
int exchange_on_request(struct server_connection *connection);
int exchange_on_upgrade(struct server_connection *connection, const char *protocol);
int exchange_on_body(struct exchange *exchange, struct span bytes);
int exchange_on_body_end(struct exchange *exchange);
int exchange_on_writable(struct exchange *exchange);
void exchange_release(struct exchange *exchange);
struct server_connection *exchange_connection(const struct exchange *exchange);

int channel_on_established(struct channel *channel);
int channel_on_receive(struct channel *channel, struct span bytes);
int channel_on_writable(struct channel *channel);
void channel_release(struct channel *channel, bool by_peer);
