#include "client/share/audience.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/clock.h"
#include "client/core/thread.h"
#include "client/share/page.h"
#include "client/share/parcel.h"
#include "feed/feed.h"
#include "server/events.h"

enum {
	/* Each viewer that joins or falls behind is sent this much. */
	SCROLLBACK_LINES = 2000,
	BACKLOG_SIZE = 2 * 1024 * 1024,
	READ_SIZE = 64 * 1024,
	/* How long a viewer that has stopped reading can delay the end. */
	FAREWELL_MS = 500,
};

struct audience {
	pthread_t thread;
	struct server *server;
	struct share_routes routes;
	int incoming, outgoing;
	struct server_watch *incoming_watch, *outgoing_watch;
	struct buffer received, unsent;
	size_t viewers, viewers_reported;
	bool exited;
};

static void on_feed_changed(void *context)
{
	struct audience *audience = context;
	if (feed_input(audience->routes.feed).length > 0)
		server_watch_set(audience->outgoing_watch, SERVER_WRITABLE);
}

static void on_viewers(void *context, size_t count)
{
	struct audience *audience = context;
	audience->viewers = count;
	server_watch_set(audience->outgoing_watch, SERVER_WRITABLE);
}

static void pack_news(struct audience *audience)
{
	struct span input = span_first(feed_input(audience->routes.feed), READ_SIZE);
	if (input.length > 0) {
		parcel_append(&audience->unsent, &(struct parcel){PARCEL_INPUT, .bytes = input});
		feed_input_consume(audience->routes.feed, input.length);
	}
	if (audience->viewers != audience->viewers_reported) {
		audience->viewers_reported = audience->viewers;
		parcel_append(&audience->unsent,
		              &(struct parcel){PARCEL_VIEWERS, .viewers = audience->viewers});
	}
}

static void on_writable(void *context, unsigned ready)
{
	struct audience *audience = context;
	if (audience->unsent.length == 0)
		pack_news(audience);
	if (audience->unsent.length == 0) {
		server_watch_set(audience->outgoing_watch, 0);
		return;
	}
	ssize_t written = write(audience->outgoing, audience->unsent.data, audience->unsent.length);
	if (written >= 0)
		buffer_consume(&audience->unsent, (size_t)written);
	else if (errno == EPIPE)
		buffer_truncate(&audience->unsent, 0);
}

static void take_parcel(struct audience *audience, const struct parcel *parcel)
{
	struct feed *feed = audience->routes.feed;
	if (parcel->kind == PARCEL_SIZE) {
		feed_resize(feed, parcel->cols, parcel->rows);
	} else if (parcel->kind == PARCEL_EXIT) {
		audience->exited = true;
		feed_end(feed, parcel->exit);
	}
	for (struct span rest = parcel->bytes; rest.length > 0;
	     rest = span_after(rest, FEED_MAX_WRITE))
		feed_write(feed, BACKLOG_OUTPUT, span_first(rest, FEED_MAX_WRITE));
}

static void say_farewell(struct audience *audience)
{
	server_watch_set(audience->incoming_watch, 0);
	server_stop_after_closing(audience->server, FAREWELL_MS);
	audience->routes.grant.expires_ms = 0;
	if (!audience->exited)
		feed_evict(audience->routes.feed);
}

static void on_readable(void *context, unsigned ready)
{
	struct audience *audience = context;
	ssize_t length =
		read(audience->incoming, buffer_reserve(&audience->received, READ_SIZE), READ_SIZE);
	if (length == 0)
		say_farewell(audience);
	if (length <= 0)
		return;
	buffer_commit(&audience->received, (size_t)length);
	struct span rest = buffer_span(&audience->received);
	for (struct parcel parcel; parcel_next(&rest, &parcel);)
		take_parcel(audience, &parcel);
	buffer_consume(&audience->received, audience->received.length - rest.length);
}

static void *serve(void *context)
{
	struct audience *audience = context;
	server_run(audience->server);
	return NULL;
}

static void audience_destroy(struct audience *audience)
{
	if (audience->routes.feed)
		feed_release(audience->routes.feed);
	server_watch_destroy(audience->incoming_watch);
	server_watch_destroy(audience->outgoing_watch);
	server_destroy(audience->server);
	page_destroy(audience->routes.page);
	close(audience->incoming);
	close(audience->outgoing);
	buffer_finish(&audience->received);
	buffer_finish(&audience->unsent);
	free(audience);
}

static void prepare(struct audience *audience, int cols, int rows)
{
	static const struct feed_callbacks callbacks = {
		.changed = on_feed_changed,
		.viewers = on_viewers,
	};
	const struct feed_options feed = {
		.kind = JOB_SESSION,
		.cols = cols,
		.rows = rows,
		.scrollback = SCROLLBACK_LINES,
		.backlog_size = BACKLOG_SIZE,
		.silent = true,
		.clock_ms = clock_wall_ms,
	};
	struct server *server = audience->server;
	audience->routes.feed = feed_create(&feed, &callbacks, audience);
	audience->routes.page = page_load();
	audience->incoming_watch =
		server_watch_create(server, audience->incoming, on_readable, audience);
	audience->outgoing_watch =
		server_watch_create(server, audience->outgoing, on_writable, audience);
	fcntl(audience->incoming, F_SETFL, O_NONBLOCK);
	fcntl(audience->outgoing, F_SETFL, O_NONBLOCK);
	server_watch_set(audience->incoming_watch, SERVER_READABLE);
}

static bool start_thread(struct audience *audience, struct error *error)
{
	int failure = thread_start(&audience->thread, serve, audience);
	return failure == 0 || error_set_errno(error, failure, "cannot start the relay");
}

struct audience *audience_start(const struct audience_options *options, struct error *error)
{
	struct audience *audience = xmalloc(sizeof(*audience));
	*audience = (struct audience){
		.routes.grant = options->grant,
		.incoming = options->incoming,
		.outgoing = options->outgoing,
	};
	audience->server =
		server_create(&options->server, share_routes_handle, &audience->routes, error);
	if (audience->server) {
		prepare(audience, options->cols, options->rows);
		if (start_thread(audience, error))
			return audience;
	}
	audience_destroy(audience);
	return NULL;
}

bool audience_has_page(const struct audience *audience)
{
	return audience->routes.page != NULL;
}

void audience_join(struct audience *audience)
{
	pthread_join(audience->thread, NULL);
	audience_destroy(audience);
}
