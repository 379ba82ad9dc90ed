/* What the files of this folder share. Nothing outside it sees libwebsockets. */
#pragma once

#include <libwebsockets.h>

#include "base/list.h"
#include "server/channel.h"
#include "server/event_queue.h"
#include "server/events.h"
#include "server/exchange.h"

struct server_timers {
	uint64_t alarm_ms;   /* for when the event queue's alarm is set; 0 if it is not */
	struct list waiting; /* timers, the soonest first */
	struct list due;
};

struct server {
	struct lws_context *context;
	struct lws_vhost *vhost;
	struct event_queue *queue;
	struct thread_pool *pool;
	struct server_timers timers;
	bool stopping;
	size_t connection_count, connection_limit;
	uint64_t last_closed_ms; /* when a connection last ended */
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
	bool over_limit; /* accepted only to be told so */
};

/* Closes the connection from the loop, with nothing more sent. */
void server_connection_drop(struct server_connection *connection);

/* The alarm has rung: timers whose time has come become due. */
void server_timers_ring(struct server_timers *timers);
void server_timers_run_due(struct server_timers *timers);

/* The threads behind server/work.h. Sets `server->pool`, and needs the event queue. */
bool thread_pool_create(struct server *server, struct error *error);
void thread_pool_destroy(struct thread_pool *pool);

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
