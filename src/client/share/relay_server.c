#include "client/share/relay_server.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/clock.h"
#include "client/share/page.h"
#include "client/share/relay_message.h"
#include "feed/feed.h"
#include "loop/work.h"
#include "server/events.h"

enum {
	/* Each viewer that joins or falls behind is sent this much. */
	SCROLLBACK_LINES = 2000,
	BACKLOG_SIZE = 2 * 1024 * 1024,
	READ_SIZE = 64 * 1024,
	/* How long a viewer that has stopped reading can delay the end. */
	CLOSING_MS = 500,
};

struct relay_server {
	struct server *server;
	struct share_routes routes;
	int incoming, outgoing;
	struct server_watch *incoming_watch, *outgoing_watch;
	struct buffer received, unsent;
	size_t input_passed_on; /* of the feed's input, which stays there until it has arrived */
	size_t viewers, viewers_reported;
	bool exited;
};

static struct span new_input(const struct relay_server *self)
{
	return span_after(feed_input(self->routes.feed), self->input_passed_on);
}

static void on_feed_changed(void *context)
{
	struct relay_server *self = context;
	if (new_input(self).length > 0)
		server_watch_set(self->outgoing_watch, SERVER_WRITABLE);
}

static void on_viewers(void *context, size_t count)
{
	struct relay_server *self = context;
	self->viewers = count;
	server_watch_set(self->outgoing_watch, SERVER_WRITABLE);
}

static void queue_messages(struct relay_server *self)
{
	struct span input = span_first(new_input(self), READ_SIZE);
	if (input.length > 0) {
		relay_message_append(&self->unsent,
		                     &(struct relay_message){RELAY_INPUT, .bytes = input});
		self->input_passed_on += input.length;
	}
	if (self->viewers != self->viewers_reported) {
		self->viewers_reported = self->viewers;
		relay_message_append(&self->unsent, &(struct relay_message){
							    RELAY_VIEWERS, .count = self->viewers});
	}
}

static void on_writable(void *context, unsigned ready)
{
	struct relay_server *self = context;
	if (self->unsent.length == 0)
		queue_messages(self);
	if (self->unsent.length == 0) {
		server_watch_set(self->outgoing_watch, 0);
		return;
	}
	ssize_t written = write(self->outgoing, self->unsent.data, self->unsent.length);
	if (written >= 0)
		buffer_consume(&self->unsent, (size_t)written);
	else if (errno == EPIPE)
		buffer_truncate(&self->unsent, 0);
}

static void take_message(struct relay_server *self, const struct relay_message *message)
{
	struct feed *feed = self->routes.feed;
	if (message->kind == RELAY_SIZE) {
		feed_resize(feed, message->cols, message->rows);
	} else if (message->kind == RELAY_EXIT) {
		self->exited = true;
		feed_end(feed, message->exit);
	} else if (message->kind == RELAY_INPUT_DONE && !self->exited) {
		self->input_passed_on -= message->count;
		feed_input_consume(feed, message->count);
	} else if (message->kind == RELAY_LINK_UP) {
		self->routes.link_down = false;
		feed_set_relay_ms(feed, (unsigned)message->count);
	} else if (message->kind == RELAY_LINK_DOWN) {
		self->routes.link_down = true;
		feed_disconnect(feed);
	}
	for (struct span rest = message->bytes; rest.length > 0;
	     rest = span_after(rest, FEED_MAX_WRITE))
		feed_write(feed, BACKLOG_OUTPUT, span_first(rest, FEED_MAX_WRITE));
}

static void begin_closing(struct relay_server *self)
{
	server_watch_set(self->incoming_watch, 0);
	server_stop_after_closing(self->server, CLOSING_MS);
	self->routes.closing = true;
	if (!self->exited)
		feed_evict(self->routes.feed);
}

static void on_readable(void *context, unsigned ready)
{
	struct relay_server *self = context;
	ssize_t length =
		read(self->incoming, buffer_reserve(&self->received, READ_SIZE), READ_SIZE);
	if (length == 0)
		begin_closing(self);
	if (length <= 0)
		return;
	buffer_commit(&self->received, (size_t)length);
	struct span rest = buffer_span(&self->received);
	for (struct relay_message message; relay_message_next(&rest, &message);)
		take_message(self, &message);
	buffer_consume(&self->received, self->received.length - rest.length);
}

static void serve(void *job, const struct work *work)
{
	server_run(((struct relay_server *)job)->server);
}

static void await_closed_pipe(void *job)
{
}

static void release(void *job)
{
	struct relay_server *self = job;
	if (self->routes.feed)
		feed_release(self->routes.feed);
	server_watch_destroy(self->incoming_watch);
	server_watch_destroy(self->outgoing_watch);
	server_destroy(self->server);
	page_destroy(self->routes.page);
	close(self->incoming);
	close(self->outgoing);
	buffer_finish(&self->received);
	buffer_finish(&self->unsent);
	free(self);
}

static void prepare(struct relay_server *self)
{
	static const struct feed_callbacks callbacks = {
		.changed = on_feed_changed,
		.viewers = on_viewers,
	};
	const struct feed_options feed = {
		.kind = JOB_SESSION,
		.cols = RELAY_DEFAULT_COLS,
		.rows = RELAY_DEFAULT_ROWS,
		.scrollback = SCROLLBACK_LINES,
		.backlog_size = BACKLOG_SIZE,
		.relayed = true,
		.clock_ms = clock_wall_ms,
	};
	struct server *server = self->server;
	self->routes.feed = feed_create(&feed, &callbacks, self);
	self->routes.page = page_load();
	self->incoming_watch = server_watch_create(server, self->incoming, on_readable, self);
	self->outgoing_watch = server_watch_create(server, self->outgoing, on_writable, self);
	fcntl(self->incoming, F_SETFL, O_NONBLOCK);
	fcntl(self->outgoing, F_SETFL, O_NONBLOCK);
	server_watch_set(self->incoming_watch, SERVER_READABLE);
}

bool relay_server_start(struct scope *scope, const struct relay_server_options *options,
                        bool *has_page, struct error *error)
{
	static const struct work_type serving = {
		.run = serve, .release = release, .interrupt = await_closed_pipe};
	struct relay_server *self = xmalloc(sizeof(*self));
	*self = (struct relay_server){
		.routes.grant = options->grant,
		.incoming = options->incoming,
		.outgoing = options->outgoing,
	};
	self->server = server_create(&options->server, share_routes_handle, &self->routes, error);
	if (!self->server) {
		release(self);
		return false;
	}
	prepare(self);
	*has_page = self->routes.page != NULL;
	work_start(scope, &serving, self, NULL);
	return true;
}
