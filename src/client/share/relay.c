#include "client/share/relay.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/digest.h"
#include "base/host.h"
#include "base/log.h"
#include "client/core/client.h"
#include "client/share/relay_message.h"
#include "client/share/relay_server.h"
#include "client/share/viewer_counts.h"
#include "client/stream/stream.h"
#include "loop/fd_io.h"
#include "loop/loop.h"
#include "server/listener.h"
#include "term/snapshot.h"
#include "term/unseen.h"

enum {
	/* Output waits this long, so that the presenter sees a key's echo before the fan-out. */
	BATCH_MS = 5,
	/* The server parses as fast as any client, so this is only met on a starved machine. */
	QUEUE_LIMIT = 8 * 1024 * 1024,
	/* The loop's clock stands still while a laptop sleeps. */
	EXPIRY_CHECK_MS = 30 * 1000,
	/* A link to the session that is back sooner than this is not worth disturbing viewers for.
	 */
	OUTAGE_MS = 500,
};

/* CAN ends a half-sent sequence, and the reset moves the screen into history. */
static const char fresh_screen[] = "\x18\033c";
static const char clear_history[] = "\033[3J";

struct relay {
	struct scope *scope;
	struct scope *serving; /* all that lets viewers in; gone once the link is dead */
	const struct share_callbacks *callbacks;
	void *context;
	struct share_link link;
	uint64_t expires_ms;

	struct stream *upstream;
	struct viewer_count *viewer_count;
	int to_server, from_server;
	struct fd_writer *writer;
	struct fd_reader *reader;
	struct buffer batch, received;
	struct loop_timer *batch_timer, *expiry_timer, *outage_timer;
	bool write, history, exited;
	int cols, rows;
	/* Without `history`, a replay is played here, and only the screen that it leaves goes on to
	 * the server, which so never holds what came before the link. NULL between replays. */
	struct terminal *replay;
	bool has_first_screen;

	/* The server bounds these two: it acknowledges nothing that has not reached the session. */
	struct buffer held_input;
	size_t input_on_its_way;
};

static void end(struct relay *relay, const struct error *error)
{
	struct error cause = error ? *error : (struct error){0};
	scope_destroy(relay->serving);
	relay->callbacks->ended(relay->context, error ? &cause : NULL);
}

static void on_drained(void *context)
{
	struct relay *relay = context;
	if (relay->exited && relay->batch.length == 0)
		end(relay, NULL);
	else
		stream_pause(relay->upstream, false);
}

static void flush_batch(void *context)
{
	struct relay *relay = context;
	fd_writer_write(relay->writer, buffer_span(&relay->batch));
	buffer_truncate(&relay->batch, 0);
	size_t queued = fd_writer_queued(relay->writer);
	if (queued == 0)
		on_drained(relay);
	else if (queued > QUEUE_LIMIT)
		stream_pause(relay->upstream, true);
}

static void pass_on(struct relay *relay, const struct relay_message *message)
{
	relay_message_append(&relay->batch, message);
	if (!loop_timer_running(relay->batch_timer))
		loop_timer_start(relay->batch_timer, BATCH_MS);
}

static void pass_on_text(struct relay *relay, const char *text)
{
	pass_on(relay, &(struct relay_message){RELAY_OUTPUT, .bytes = span_of(text)});
}

static void pass_on_marked_line(struct relay *relay, const char *text)
{
	pass_on_text(relay, "\x18\r\n\033[0;7m");
	pass_on_text(relay, text);
	pass_on_text(relay, "\033[m\r\n");
}

static void begin_replay(struct relay *relay)
{
	if (!relay->history && !relay->replay)
		relay->replay = terminal_create(relay->cols, relay->rows, 0, NULL, NULL);
}

static void end_replay(struct relay *relay)
{
	if (!relay->replay)
		return;
	struct buffer screen = {0};
	buffer_append_text(&screen, fresh_screen);
	/* A later screen may hold text from before the link, such as the shell under vim. */
	if (relay->has_first_screen)
		terminal_forget_content(relay->replay);
	else
		terminal_forget_unseen(relay->replay);
	terminal_snapshot(relay->replay, 0, &screen);
	pass_on(relay, &(struct relay_message){RELAY_OUTPUT, .bytes = buffer_span(&screen)});
	if (relay->has_first_screen)
		pass_on_marked_line(relay, "output was missed, so the screen starts blank");
	relay->has_first_screen = true;
	buffer_finish(&screen);
	terminal_destroy(relay->replay);
	relay->replay = NULL;
}

static void on_output(void *context, const struct stream_output *output)
{
	struct relay *relay = context;
	if (!output->replayed)
		end_replay(relay);
	if (relay->replay)
		terminal_write(relay->replay, output->bytes);
	else
		pass_on(relay, &(struct relay_message){RELAY_OUTPUT, .bytes = output->bytes});
}

static void on_gap(void *context, enum stream_gap gap)
{
	struct relay *relay = context;
	if (!relay->replay)
		pass_on_marked_line(relay, stream_gap_text(gap));
	if (gap == STREAM_GAP_RESTART)
		begin_replay(relay);
}

static void send_held_input(void *context)
{
	struct relay *relay = context;
	if (relay->held_input.length == 0 || !stream_wants_input(relay->upstream) ||
	    !stream_send(relay->upstream, buffer_span(&relay->held_input)))
		return;
	relay->input_on_its_way += relay->held_input.length;
	buffer_finish(&relay->held_input);
	stream_await_delivery(relay->upstream);
}

static void on_delivered(void *context)
{
	struct relay *relay = context;
	pass_on(relay, &(struct relay_message){RELAY_INPUT_DONE, .count = relay->input_on_its_way});
	relay->input_on_its_way = 0;
}

static void on_notice(void *context, enum stream_notice notice)
{
	struct relay *relay = context;
	pass_on_marked_line(relay, stream_notice_text(notice));
	stream_await_delivery(relay->upstream);
}

/* Each viewer then reconnects, and meanwhile holds or refuses keys as on a link of its own. */
static void on_outage(void *context)
{
	pass_on(context, &(struct relay_message){RELAY_LINK_DOWN});
}

static void on_size(void *context, int cols, int rows)
{
	struct relay *relay = context;
	relay->cols = cols;
	relay->rows = rows;
	if (relay->replay)
		terminal_resize(relay->replay, cols, rows);
	pass_on(relay, &(struct relay_message){RELAY_SIZE, .cols = cols, .rows = rows});
}

static void on_screen(void *context, int cols, int rows)
{
	struct relay *relay = context;
	if (relay->replay)
		terminal_restart(relay->replay);
	begin_replay(relay);
	pass_on_text(relay, fresh_screen);
	if (relay->history)
		pass_on_text(relay, clear_history);
	on_size(context, cols, rows);
}

static void on_status(void *context, const struct stream_status *status)
{
	struct relay *relay = context;
	bool exited = status->state == STREAM_EXITED || status->state == STREAM_FINISHED;
	if (status->caught_up || exited)
		end_replay(relay);
	if (exited) {
		relay->exited = true;
		pass_on(relay, &(struct relay_message){RELAY_EXIT, .exit = status->exit});
	} else if (stream_state_is_final(status->state)) {
		end(relay, &status->error);
	} else if (relay->write && status->read_only) {
		struct error error;
		error_set(&error, ERROR_DENIED, "this key may only watch, so its link cannot type");
		error_advise(&error,
		             "share it read-only, or use a token that was made with --write");
		end(relay, &error);
	} else if (status->state == STREAM_LIVE) {
		loop_timer_stop(relay->outage_timer);
		pass_on(relay,
		        &(struct relay_message){RELAY_LINK_UP, .count = status->round_trip_ms});
	} else if (!loop_timer_running(relay->outage_timer)) {
		loop_timer_start(relay->outage_timer, OUTAGE_MS);
	}
}

static void on_messages(void *context, struct span bytes)
{
	struct relay *relay = context;
	buffer_append_span(&relay->received, bytes);
	struct span rest = buffer_span(&relay->received);
	struct relay_message last_count = {0};
	for (struct relay_message message; relay_message_next(&rest, &message);) {
		if (message.kind == RELAY_INPUT)
			buffer_append_span(&relay->held_input, message.bytes);
		else
			last_count = message;
	}
	buffer_consume(&relay->received, relay->received.length - rest.length);
	send_held_input(relay);
	if (last_count.kind != RELAY_VIEWERS)
		return;
	viewer_count_set(relay->viewer_count, last_count.count);
	if (relay->callbacks->viewers)
		relay->callbacks->viewers(relay->context, last_count.count);
}

static void on_pipe_broken(void *context, const struct error *cause)
{
	struct error error;
	error_set(&error, ERROR_SYSTEM, "the relay's server has stopped");
	error_advise(&error, "share the session again");
	end(context, &error);
}

static void check_expiry(void *context)
{
	struct relay *relay = context;
	uint64_t now = clock_wall_ms();
	if (now < relay->expires_ms) {
		uint64_t left = relay->expires_ms - now;
		loop_timer_start(relay->expiry_timer,
		                 left < EXPIRY_CHECK_MS ? left : EXPIRY_CHECK_MS);
		return;
	}
	struct error error;
	error_set(&error, ERROR_TIMEOUT, "the link has expired");
	error_advise(&error, "share the session again, with a longer --expires if need be");
	end(relay, &error);
}

static void stop_serving(void *context)
{
	struct relay *relay = context;
	stream_destroy(relay->upstream);
	if (relay->replay)
		terminal_destroy(relay->replay);
	buffer_finish(&relay->batch);
	buffer_finish(&relay->received);
	buffer_finish(&relay->held_input);
	close(relay->to_server);
	close(relay->from_server);
}

static void make_link(struct relay *relay, const char *bound, bool secure, const char *token)
{
	const char *port = strrchr(bound, ':');
	char host[256] = "";
	snprintf(host, sizeof(host), "%.*s", (int)(port - bound), bound);
	if (!secure && strncmp(host, "127.", 4) != 0 && strcmp(host, "[::1]") != 0)
		relay->link.warnings[0] =
			"over plain http, anyone on the network's path can read the link and the session; dunemux share --cert FILE turns on TLS";
	if (strcmp(host, "0.0.0.0") == 0 || strcmp(host, "[::]") == 0)
		gethostname(host, sizeof(host) - 1);
	char *link = xasprintf("%s://%s%s/share/#%s", secure ? "https" : "http", host, port, token);
	relay->link.url = scope_strdup(relay->scope, link);
	free(link);
}

static bool listen_on_tcp(struct server_listener *listener, const char *address,
                          struct error *error)
{
	if (!address)
		address = "127.0.0.1:0";
	if (strncmp(address, "unix:", 5) != 0 && strncmp(address, "fd:", 3) != 0)
		return server_listener_open(listener, address, error);
	error_set(error, ERROR_USAGE, "a link cannot lead to \"%s\"", address);
	return error_advise(error, "give ADDR:PORT, such as 127.0.0.1:8080");
}

static bool open_pipe(int *reading, int *writing, struct error *error)
{
	int ends[2];
	if (host_pipe(ends, 0) != 0)
		return error_set_errno(error, errno, "cannot start the relay");
	*reading = ends[0];
	*writing = ends[1];
	return true;
}

static bool start_server(struct relay *relay, const struct share_options *options,
                         struct error *error)
{
	struct relay_server_options server = {
		.grant = {.expires_ms = relay->expires_ms, .write = options->write},
		.incoming = -1,
		.outgoing = -1,
	};
	struct server_listener listener = {.fd = -1};
	if (!open_pipe(&server.incoming, &relay->to_server, error) ||
	    !open_pipe(&relay->from_server, &server.outgoing, error) ||
	    !listen_on_tcp(&listener, options->address, error)) {
		close(server.incoming);
		close(server.outgoing);
		return false;
	}
	server.server =
		(struct server_options){listener.fd, options->certificate, options->private_key};
	/* Without the endpoint, which is not the viewers' business. */
	snprintf(server.grant.name, sizeof(server.grant.name), "%.63s/%.63s",
	         options->job.sandbox.name, options->label);
	random_hex(server.grant.token, sizeof(server.grant.token));
	log_mask(server.grant.token);
	make_link(relay, listener.address, options->certificate != NULL, server.grant.token);
	bool has_page = true;
	bool started = relay_server_start(relay->serving, &server, &has_page, error);
	if (!has_page)
		relay->link.warnings[relay->link.warnings[0] != NULL] =
			"this build has no browser viewer, which needs npm: the link opens only in dunemux attach";
	return started;
}

static void start_passing_on(struct relay *relay, struct client *client,
                             const struct share_options *options)
{
	static const struct fd_writer_callbacks writer = {on_drained, on_pipe_broken};
	static const struct fd_reader_callbacks reader = {on_messages, on_pipe_broken};
	static const struct stream_callbacks upstream = {
		.output = on_output,
		.gap = on_gap,
		.size = on_size,
		.screen = on_screen,
		.status = on_status,
		.notice = on_notice,
		.wants_input = send_held_input,
		.delivered = on_delivered,
	};
	const struct stream_options stream = {
		.job = options->job,
		.read_only = !options->write,
		.wants_size = true,
		.without_history = !options->history,
	};
	struct scope *scope = relay->serving;
	relay->viewer_count = viewer_count_create(relay->serving, &options->job);
	relay->writer = fd_writer_create(scope, relay->to_server, &writer, relay);
	relay->reader = fd_reader_create(scope, relay->from_server, &reader, relay);
	relay->batch_timer = loop_timer_create(scope, flush_batch, relay);
	relay->expiry_timer = loop_timer_create(scope, check_expiry, relay);
	relay->outage_timer = loop_timer_create(scope, on_outage, relay);
	loop_timer_start(relay->expiry_timer, 0);
	begin_replay(relay);
	relay->upstream = stream_open(client, &stream, &upstream, relay);
}

static void announce(void *context)
{
	struct relay *relay = context;
	relay->callbacks->opened(relay->context, &relay->link);
}

bool relay_start(struct client *client, struct scope *scope, const struct share_options *options,
                 const struct share_callbacks *callbacks, void *context, struct error *error)
{
	struct scope *own = scope_create(scope);
	struct relay *relay = scope_alloc(own, sizeof(*relay));
	*relay = (struct relay){
		.scope = own,
		.serving = scope_create(own),
		.callbacks = callbacks,
		.context = context,
		.expires_ms = clock_wall_ms() + options->lifetime_ms,
		.link.lifetime_ms = options->lifetime_ms,
		.write = options->write,
		.history = options->history,
		.cols = RELAY_DEFAULT_COLS,
		.rows = RELAY_DEFAULT_ROWS,
		.to_server = -1,
		.from_server = -1,
	};
	scope_on_destroy(relay->serving, stop_serving, relay);
	if (!start_server(relay, options, error)) {
		scope_destroy(own);
		return false;
	}
	loop_defer(relay->serving, announce, relay);
	start_passing_on(relay, client, options);
	return true;
}
