#include "backend/wire/request.h"

#include <stdlib.h>
#include <string.h>

#include "backend/wire/api_error.h"
#include "backend/wire/endpoint.h"
#include "base/encoding.h"
#include "loop/loop.h"

enum {
	BUSY_RETRIES = 4,
	BUSY_FIRST_WAIT_MS = 250,
	BUSY_LONGEST_WAIT_MS = 15000,
	/* The first request to a sandbox waits for its container to start. */
	WAKING_STALL_MS = 5 * 60 * 1000,
};

struct pending_request {
	struct scope *scope;
	struct call *call;
	struct request request;
	reply_handler *handler;
	const char *path;
	struct strv headers;
	struct buffer json;
	struct http_stream *stream;
	bool paused;
	unsigned retries;
};

const char *route_format(struct call *call, const char *format, ...)
{
	va_list arguments;
	va_start(arguments, format);
	char *route = xvasprintf(format, arguments);
	va_end(arguments);
	scope_on_destroy(call->scope, free, route);
	return route;
}

const char *route_escape(struct call *call, const char *text)
{
	struct buffer encoded = {0};
	percent_encode(&encoded, span_of(text), "");
	char *escaped = buffer_take(&encoded);
	scope_on_destroy(call->scope, free, escaped);
	return escaped;
}

const char *route_of_job(struct call *call, const char *suffix)
{
	const char *collection = call->job.kind == JOB_SESSION ? "terminals" : "processes";
	return route_format(call, "/%s/%s%s", collection, route_escape(call, call->job.id), suffix);
}

const char *route_in_full(struct call *call, const char *route)
{
	if (!call->sandbox)
		return route_format(call, "/v1%s", route);
	return route_format(call, "/v1/sandbox/%s%s", sandbox_id_of(call->sandbox).text, route);
}

void reply_ends_call(struct call *call, const struct reply *reply)
{
	call_end(call, reply->error);
}

static void send_now(void *context);

static bool retry_if_busy(struct pending_request *pending, const struct http_reply *reply,
                          bool has_code)
{
	/* A 503 with no code may be a gateway's, sent after the server has acted. */
	bool not_acted_on = reply->status == 429 || reply->retry_after_ms > 0 || has_code;
	bool repeatable = strcmp(pending->request.method, "POST") != 0;
	if ((reply->status != 429 && reply->status != 503) || !(not_acted_on || repeatable) ||
	    pending->retries == BUSY_RETRIES || reply->retry_after_ms > BUSY_LONGEST_WAIT_MS)
		return false;

	uint64_t wait_ms = (uint64_t)BUSY_FIRST_WAIT_MS << pending->retries++;
	loop_timer_start(loop_timer_create(pending->scope, send_now, pending),
	                 reply->retry_after_ms > wait_ms ? reply->retry_after_ms : wait_ms);
	return true;
}

static void on_done(void *context, const struct error *silence, const struct http_reply *answer)
{
	struct pending_request *pending = context;
	struct call *call = pending->call;
	pending->stream = NULL;
	json_t *json = silence ? NULL : json_parse(answer->body);
	const char *code = json_get_string(json, "code");
	if (!silence && retry_if_busy(pending, answer, code != NULL)) {
		json_decref(json);
		return;
	}

	struct error error;
	struct reply reply = {.error = &error};
	if (silence) {
		api_error_from_transport(call, silence, &error);
	} else {
		reply.status = answer->status;
		reply.body = answer->body;
		if (answer->status / 100 == 2)
			reply.error = NULL;
		else
			api_error_from_reply(call, answer, &error);
	}

	reply.json = reply.error ? NULL : json;
	reply.code = code;
	scope_detach(pending->scope);
	if (reply.error && !pending->request.may_fail)
		call_end(call, reply.error);
	else
		pending->handler(call, &reply);
	scope_destroy(pending->scope);
	json_decref(json);
}

static void on_head(void *context, const struct http_reply *reply)
{
	struct pending_request *pending = context;
	if (pending->request.head)
		pending->request.head(pending->call);
}

static void on_data(void *context, struct span bytes)
{
	struct pending_request *pending = context;
	if (pending->request.data)
		pending->request.data(pending->call, bytes);
}

static void on_progress(void *context, uint64_t sent)
{
	struct pending_request *pending = context;
	pending->request.progress(pending->call, sent);
}

static uint64_t stall_limit(const struct pending_request *pending)
{
	if (pending->request.may_be_silent)
		return HTTP_NEVER;
	bool starts_job = pending->call->wakes && pending->json.length > 0;
	return starts_job ? WAKING_STALL_MS : 0;
}

static void send_now(void *context)
{
	static const struct http_stream_callbacks callbacks = {on_head, on_data, on_done};
	struct pending_request *pending = context;
	const struct request *request = &pending->request;
	struct origin origin = call_origin(pending->call);
	struct http_request http = {
		.origin = &origin,
		.method = request->method,
		.path = pending->path,
		.headers = strv_items(&pending->headers),
		.body = request->bytes,
		.reply_limit = request->reply_limit,
		.timeout_ms = request->timeout_ms,
		.stall_ms = stall_limit(pending),
		.progress = request->progress ? on_progress : NULL,
	};
	if (pending->json.length > 0) {
		http.content_type = "application/json";
		http.body = buffer_span(&pending->json);
	} else if (request->bytes.data) {
		http.content_type = "application/octet-stream";
	}

	if (!request->head && !request->data) {
		http_fetch(pending->scope, &http, on_done, pending);
		return;
	}
	pending->stream = http_stream_open(pending->scope, &http, &callbacks, pending);
	if (pending->paused)
		http_stream_pause(pending->stream);
}

static void release(void *context)
{
	struct pending_request *pending = context;
	strv_finish(&pending->headers);
	buffer_finish(&pending->json);
}

struct pending_request *request_send(struct call *call, const struct request *request,
                                     reply_handler *handler)
{
	struct scope *scope = scope_create(call->scope);
	struct pending_request *pending = scope_alloc(scope, sizeof(*pending));
	*pending = (struct pending_request){
		.scope = scope,
		.call = call,
		.request = *request,
		.handler = handler,
		.path = request->from_root ? scope_strdup(scope, request->route)
	                                   : route_in_full(call, request->route),
	};
	scope_on_destroy(scope, release, pending);
	if (!request->method)
		pending->request.method = "GET";
	if (request->json)
		json_append_and_release(&pending->json, request->json);

	strv_push(&pending->headers, "Dunemux-Client: 1");
	if (call->wakes)
		strv_push(&pending->headers, "Dunemux-Wake: 1");
	if (request->file) {
		struct buffer path = {0};
		percent_encode(&path, span_of(*request->file ? request->file : "."), "/");
		strv_pushf(&pending->headers, "Dunemux-Path: %s", buffer_text(&path));
		buffer_finish(&path);
	}
	send_now(pending);
	return pending;
}

void request_pause(struct pending_request *pending, bool paused)
{
	if (pending->paused == paused)
		return;
	pending->paused = paused;
	if (pending->stream && paused)
		http_stream_pause(pending->stream);
	else if (pending->stream)
		http_stream_resume(pending->stream);
}
