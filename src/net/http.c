/*
 * A request goes through libcurl, or over a unix socket through transport/unix_http.h. Their
 * callbacks only collect. The caller hears of what they collected from a timer, where it is free to
 * pause, cancel or start anything.
 */
#include "net/http.h"

#include <inttypes.h>
#include <sodium.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/log.h"
#include "base/units.h"
#include "loop/loop.h"
#include "net/transport/dial.h"
#include "net/transport/unix_http.h"

enum {
	DEFAULT_REPLY_LIMIT = 16 * 1024 * 1024,
	DEFAULT_STALL_MS = 60 * 1000,
	HEADERS_LIMIT = 64 * 1024,
	STREAM_WINDOW = 512 * 1024,
	TRANSFER_BUFFER_SIZE = 128 * 1024,
	LOGGED_BODY_SIZE = 512,
};

struct http_stream {
	struct scope *scope;
	struct http_stream_callbacks callbacks;
	void (*progress)(void *context, uint64_t sent);
	void *context;
	struct destination *destination;
	const char *method;
	struct unix_http *over_socket; /* or else: */
	CURL *handle;
	struct curl_slist *request_headers;
	struct loop_timer *dispatch, *stall;
	size_t reply_limit;
	uint64_t stall_ms, started_at;
	unsigned attempts;
	uint64_t sent, sent_reported, received;

	int status; /* 0 until the last header has come */
	struct strv headers;
	size_t header_bytes;
	struct buffer body;
	bool head_reported;
	bool paused;    /* by the caller */
	bool held_back; /* nothing is read until `body` is handed over */
	bool ended;
	struct error error;
};

const char *http_reply_header(const struct http_reply *reply, const char *name)
{
	size_t length = strlen(name);
	for (const char *const *line = reply->headers; *line; line++)
		if (strncasecmp(*line, name, length) == 0 && (*line)[length] == ':')
			return *line + length + 1 + strspn(*line + length + 1, " \t");
	return NULL;
}

static bool is_streamed(const struct http_stream *stream)
{
	return stream->callbacks.data && stream->status / 100 == 2;
}

static struct http_reply reply_of(const struct http_stream *stream)
{
	struct http_reply reply = {
		.status = stream->status,
		.headers = strv_items(&stream->headers),
		.body = is_streamed(stream) ? span_of("") : buffer_span(&stream->body),
	};
	reply.retry_after_ms = retry_after_parse(http_reply_header(&reply, "Retry-After"));
	return reply;
}

/* Only a refusal's body is logged: any other may hold a file or a new token. */
static void log_end(const struct http_stream *stream)
{
	const char *url = stream->destination ? stream->destination->url : "";
	if (stream->error.kind != ERROR_NONE) {
		log_debug("http < %s %s: %s", stream->method, url, stream->error.cause);
		return;
	}
	bool shown = stream->status >= 400 && stream->body.length <= LOGGED_BODY_SIZE;
	log_debug("http < %s %s: %d, %" PRIu64 " bytes, %" PRIu64 " ms %s", stream->method, url,
	          stream->status, stream->received,
	          loop_now(scope_loop(stream->scope)) - stream->started_at,
	          shown ? buffer_text(&stream->body) : "");
}

static void report_end(struct http_stream *stream)
{
	log_end(stream);
	bool failed = stream->error.kind != ERROR_NONE;
	struct http_reply reply = reply_of(stream);
	struct scope_guard guard;
	scope_detach(stream->scope);
	scope_guard_begin(&guard, stream->scope);
	stream->callbacks.done(stream->context, failed ? &stream->error : NULL,
	                       failed ? NULL : &reply);
	if (scope_guard_end(&guard))
		scope_destroy(stream->scope);
}

/* The memory is lent for the call, which may destroy the stream and still use the bytes. */
static void report_data(struct http_stream *stream, const struct scope_guard *guard)
{
	struct buffer body = stream->body;
	stream->body = (struct buffer){0};
	stream->callbacks.data(stream->context, buffer_span(&body));
	buffer_truncate(&body, 0);
	if (guard->scope)
		stream->body = body;
	else
		buffer_finish(&body);
}

/* Makes the next callback that is due, and returns whether there was one. */
static bool report_next(struct http_stream *stream, const struct scope_guard *guard)
{
	if (stream->progress && stream->sent != stream->sent_reported) {
		stream->sent_reported = stream->sent;
		stream->progress(stream->context, stream->sent);
	} else if (is_streamed(stream) && stream->callbacks.head && !stream->head_reported) {
		struct http_reply reply = reply_of(stream);
		stream->head_reported = true;
		stream->callbacks.head(stream->context, &reply);
	} else if (is_streamed(stream) && stream->body.length > 0) {
		report_data(stream, guard);
	} else {
		return false;
	}
	return true;
}

static void on_dispatch(void *context)
{
	struct http_stream *stream = context;
	struct scope_guard guard;
	scope_guard_begin(&guard, stream->scope);
	while (guard.scope && !stream->paused && report_next(stream, &guard))
		continue;
	if (!scope_guard_end(&guard) || stream->paused)
		return;
	if (stream->ended) {
		report_end(stream);
	} else if (stream->held_back) {
		stream->held_back = false;
		if (stream->over_socket)
			unix_http_set_reading(stream->over_socket, true);
		else
			libcurl.easy_pause(stream->handle, CURLPAUSE_CONT);
	}
}

static void note_activity(struct http_stream *stream)
{
	if (stream->paused)
		return;
	loop_timer_start(stream->stall, stream->stall_ms);
	loop_timer_start(stream->dispatch, 0);
}

/* The first error stands: libcurl's account of one of ours says less. */
static void end(void *context, const struct error *error)
{
	struct http_stream *stream = context;
	if (error && !stream->ended)
		stream->error = *error;
	stream->ended = true;
	loop_timer_start(stream->dispatch, 0);
}

static void on_transfer_done(void *context, const struct error *error)
{
	struct http_stream *stream = context;
	struct error cut;
	if (!error && stream->status == 0) {
		error_set(&cut, ERROR_NETWORK, "the reply from %s was cut short",
		          stream->destination->label);
		error = &cut;
	}
	end(stream, error);
}

static void on_timeout(void *context)
{
	struct http_stream *stream = context;
	struct error error;
	error_set(&error, ERROR_TIMEOUT, "%s %s", stream->destination->label,
	          stream->status ? "did not finish its reply in time" : "did not answer in time");
	end(stream, &error);
}

static bool exceed(struct http_stream *stream, size_t limit)
{
	struct error error;
	error_set(&error, ERROR_LIMIT, "the reply from %s is larger than %s",
	          stream->destination->label, format_size(limit).text);
	end(stream, &error);
	return false;
}

static bool take_header(void *context, int status, struct span line)
{
	struct http_stream *stream = context;
	stream->header_bytes += line.length + 2;
	if (stream->header_bytes > HEADERS_LIMIT)
		return exceed(stream, HEADERS_LIMIT);
	if (span_starts_with(line, "HTTP/"))
		strv_finish(&stream->headers);
	else if (line.length > 0)
		strv_pushf(&stream->headers, "%.*s", (int)line.length, line.data);
	else
		stream->status = status >= 200 ? status : 0;
	note_activity(stream);
	return true;
}

static bool is_full(const struct http_stream *stream)
{
	return is_streamed(stream) && stream->body.length >= STREAM_WINDOW;
}

static bool take_body(void *context, struct span bytes)
{
	struct http_stream *stream = context;
	if (stream->ended)
		return false;
	if (!is_streamed(stream) && bytes.length > stream->reply_limit - stream->body.length)
		return exceed(stream, stream->reply_limit);
	buffer_append_span(&stream->body, bytes);
	stream->received += bytes.length;
	if (stream->over_socket && is_full(stream)) {
		stream->held_back = true;
		unix_http_set_reading(stream->over_socket, false);
	}
	note_activity(stream);
	return true;
}

static void take_progress(void *context, uint64_t sent)
{
	struct http_stream *stream = context;
	if (sent != stream->sent)
		note_activity(stream);
	stream->sent = sent;
}

static size_t on_header(char *bytes, size_t size, size_t length, void *context)
{
	long status = 0;
	libcurl.easy_getinfo(((struct http_stream *)context)->handle, CURLINFO_RESPONSE_CODE,
	                     &status);
	return take_header(context, (int)status, span_trim((struct span){bytes, length})) ? length
	                                                                                  : 0;
}

static size_t on_body(char *bytes, size_t size, size_t length, void *context)
{
	struct http_stream *stream = context;
	if (!is_full(stream))
		return take_body(stream, (struct span){bytes, length}) ? length : 0;
	stream->held_back = true;
	return CURL_WRITEFUNC_PAUSE;
}

static int on_progress(void *context, curl_off_t to_receive, curl_off_t received,
                       curl_off_t to_send, curl_off_t sent)
{
	take_progress(context, (uint64_t)sent);
	return 0;
}

/* When a kept connection dies, libcurl sends the request again, though it may have arrived. */
static int on_attempt(void *context, char *peer, char *local, int peer_port, int local_port)
{
	struct http_stream *stream = context;
	bool repeats_post = stream->attempts++ > 0 && strcmp(stream->method, "POST") == 0;
	return repeats_post ? CURL_PREREQFUNC_ABORT : CURL_PREREQFUNC_OK;
}

static void add_header(struct http_stream *stream, const char *line)
{
	stream->request_headers = libcurl.slist_append(stream->request_headers, line);
}

static void set_request(struct http_stream *stream, const struct http_request *request)
{
	for (const char *const *line = strv_items(&stream->destination->headers); *line; line++)
		add_header(stream, *line);
	/* An empty value takes away a header that libcurl would add. */
	if (!request->content_type)
		add_header(stream, "Content-Type:");
	add_header(stream, "Expect:");
	libcurl.easy_setopt(stream->handle, CURLOPT_HTTPHEADER, stream->request_headers);

	const char *method = stream->method;
	if (http_method_has_body(method, request->body)) {
		libcurl.easy_setopt(stream->handle, CURLOPT_POSTFIELDSIZE_LARGE,
		                    (curl_off_t)request->body.length);
		libcurl.easy_setopt(stream->handle, CURLOPT_COPYPOSTFIELDS,
		                    request->body.length > 0 ? request->body.data : "");
	}
	libcurl.easy_setopt(stream->handle, CURLOPT_CUSTOMREQUEST, method);
}

static void set_callbacks(struct http_stream *stream)
{
	CURL *handle = stream->handle;
	libcurl.easy_setopt(handle, CURLOPT_HEADERFUNCTION, on_header);
	libcurl.easy_setopt(handle, CURLOPT_HEADERDATA, stream);
	libcurl.easy_setopt(handle, CURLOPT_WRITEFUNCTION, on_body);
	libcurl.easy_setopt(handle, CURLOPT_WRITEDATA, stream);
	libcurl.easy_setopt(handle, CURLOPT_XFERINFOFUNCTION, on_progress);
	libcurl.easy_setopt(handle, CURLOPT_XFERINFODATA, stream);
	libcurl.easy_setopt(handle, CURLOPT_NOPROGRESS, 0L);
	libcurl.easy_setopt(handle, CURLOPT_PREREQFUNCTION, on_attempt);
	libcurl.easy_setopt(handle, CURLOPT_PREREQDATA, stream);
	libcurl.easy_setopt(handle, CURLOPT_BUFFERSIZE, (long)TRANSFER_BUFFER_SIZE);
	libcurl.easy_setopt(handle, CURLOPT_UPLOAD_BUFFERSIZE, (long)TRANSFER_BUFFER_SIZE);
}

static void start(struct http_stream *stream, const struct http_request *request)
{
	struct error error;
	stream->destination = destination_create(stream->scope, request->origin, request->path,
	                                         request->headers, &error);
	if (!stream->destination) {
		end(stream, &error);
		return;
	}
	log_debug("http > %s %s, %zu bytes", stream->method, stream->destination->url,
	          request->body.length);
	if (request->content_type)
		strv_pushf(&stream->destination->headers, "Content-Type: %s",
		           request->content_type);
	loop_timer_start(stream->stall, stream->stall_ms);
	if (request->timeout_ms)
		loop_timer_start(loop_timer_create(stream->scope, on_timeout, stream),
		                 request->timeout_ms);
	if (stream->destination->socket_path) {
		static const struct unix_http_callbacks callbacks = {take_header, take_body,
		                                                     take_progress, end};
		stream->over_socket =
			unix_http_start(stream->scope, stream->destination, stream->method,
		                        request->body, &callbacks, stream, &error);
		if (!stream->over_socket)
			end(stream, &error);
		return;
	}
	struct dial *dial = dial_create(stream->scope, stream->destination);
	stream->handle = dial_handle(dial);
	set_request(stream, request);
	set_callbacks(stream);
	dial_start(dial, on_transfer_done, stream);
}

static void release(void *context)
{
	struct http_stream *stream = context;
	for (struct curl_slist *line = stream->request_headers; line; line = line->next)
		sodium_memzero(line->data, strlen(line->data));
	if (stream->request_headers)
		libcurl.slist_free_all(stream->request_headers);
	strv_finish(&stream->headers);
	buffer_finish(&stream->body);
}

struct http_stream *http_stream_open(struct scope *scope, const struct http_request *request,
                                     const struct http_stream_callbacks *callbacks, void *context)
{
	struct scope *own = scope_create(scope);
	struct http_stream *stream = scope_alloc(own, sizeof(*stream));
	scope_on_destroy(own, release, stream);
	*stream = (struct http_stream){
		.scope = own,
		.callbacks = *callbacks,
		.progress = request->progress,
		.context = context,
		.method = scope_strdup(own, request->method ? request->method : "GET"),
		.dispatch = loop_timer_create(own, on_dispatch, stream),
		.stall = loop_timer_create(own, on_timeout, stream),
		.reply_limit = request->reply_limit ? request->reply_limit : DEFAULT_REPLY_LIMIT,
		.stall_ms = request->stall_ms ? request->stall_ms : DEFAULT_STALL_MS,
		.started_at = loop_now(scope_loop(own)),
	};
	start(stream, request);
	return stream;
}

void http_fetch(struct scope *scope, const struct http_request *request, http_callback done,
                void *context)
{
	http_stream_open(scope, request, &(struct http_stream_callbacks){.done = done}, context);
}

void http_stream_pause(struct http_stream *stream)
{
	stream->paused = true;
	loop_timer_stop(stream->stall);
}

void http_stream_resume(struct http_stream *stream)
{
	if (!stream->paused)
		return;
	stream->paused = false;
	note_activity(stream);
}
