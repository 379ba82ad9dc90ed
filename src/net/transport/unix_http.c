#include "net/transport/unix_http.h"

#include <string.h>
#include <strings.h>
#include <unistd.h>

#include "base/units.h"
#include "loop/stream.h"

enum {
	LINE_LIMIT = 64 * 1024
};

#define UNTIL_CLOSED UINT64_MAX

struct unix_http {
	const struct destination *destination;
	const struct unix_http_callbacks *callbacks;
	void *context;
	struct stream_reader *reader;
	size_t body_length; /* of the request */
	struct buffer line;
	uint64_t status; /* 0 until the status line has come */
	bool in_body;
	uint64_t remaining;
};

static bool end(struct unix_http *request, enum error_kind kind, const char *what)
{
	struct error error;
	error_set(&error, kind, "the reply from %s %s", request->destination->label, what);
	request->callbacks->done(request->context, kind == ERROR_NONE ? NULL : &error);
	return false;
}

static bool has_name(struct span line, const char *name)
{
	return line.length >= strlen(name) && strncasecmp(line.data, name, strlen(name)) == 0;
}

/* This and the next return false once there is no more to read. */
static bool take_line(struct unix_http *request, struct span line)
{
	static const char length_name[] = "Content-Length:";
	if (request->status == 0) {
		struct span digits = span_first(span_after(line, strlen("HTTP/1.1 ")), 3);
		return (span_starts_with(line, "HTTP/1.") &&
		        parse_number(digits, 599, &request->status) && request->status >= 200) ||
		       end(request, ERROR_PROTOCOL, "is not HTTP");
	}
	if (has_name(line, "Transfer-Encoding:") ||
	    (has_name(line, length_name) &&
	     !parse_number(span_trim(span_after(line, strlen(length_name))), INT64_MAX,
	                   &request->remaining)))
		return end(request, ERROR_PROTOCOL, "does not tell its length");
	request->in_body = line.length == 0;
	if (request->in_body && request->status == 204)
		request->remaining = 0;
	return request->callbacks->header(request->context, (int)request->status, line);
}

static bool take_bytes(struct unix_http *request, struct span bytes)
{
	while (!request->in_body) {
		const char *newline = memchr(bytes.data, '\n', bytes.length);
		struct span part =
			span_first(bytes, newline ? (size_t)(newline - bytes.data) : bytes.length);
		buffer_append_span(&request->line, part);
		if (!newline)
			return request->line.length < LINE_LIMIT ||
			       end(request, ERROR_LIMIT, "has too long a header");
		if (!take_line(request, span_trim(buffer_span(&request->line))))
			return false;
		buffer_truncate(&request->line, 0);
		bytes = span_after(bytes, part.length + 1);
	}
	if (request->remaining != UNTIL_CLOSED) {
		bytes.length =
			bytes.length < request->remaining ? bytes.length : request->remaining;
		request->remaining -= bytes.length;
	}
	return (bytes.length == 0 || request->callbacks->body(request->context, bytes)) &&
	       (request->remaining > 0 || end(request, ERROR_NONE, ""));
}

static void on_data(void *context, struct span bytes)
{
	struct unix_http *request = context;
	if (take_bytes(request, bytes))
		return;
	stream_reader_destroy(request->reader);
	request->reader = NULL;
}

static void on_closed(void *context, const struct error *error)
{
	struct unix_http *request = context;
	bool whole = !error && request->in_body && request->remaining == UNTIL_CLOSED;
	end(request, whole ? ERROR_NONE : ERROR_NETWORK, "was cut short");
}

static void on_sent(void *context)
{
	struct unix_http *request = context;
	request->callbacks->sent(request->context, request->body_length);
}

/* The server may have refused the request before reading it all: its reply, or none, tells more. */
static void on_send_failed(void *context, const struct error *error)
{
}

static void release(void *context)
{
	buffer_finish(&((struct unix_http *)context)->line);
}

struct unix_http *unix_http_start(struct scope *scope, const struct destination *destination,
                                  const char *method, struct span body,
                                  const struct unix_http_callbacks *callbacks, void *context,
                                  struct error *error)
{
	int fd = destination_connect(destination, error);
	if (fd < 0)
		return NULL;
	struct unix_http *request = scope_alloc(scope, sizeof(*request));
	*request = (struct unix_http){destination, callbacks, context, .body_length = body.length,
	                              .remaining = UNTIL_CLOSED};
	scope_on_destroy(scope, release, request);
	request->reader = stream_reader_create(
		scope, fd, &(struct stream_reader_callbacks){on_data, on_closed}, request);
	struct stream_writer *writer = stream_writer_create(
		scope, fd, &(struct stream_writer_callbacks){on_sent, on_send_failed}, request);
	close(fd);

	struct buffer head = {0};
	buffer_printf(&head, "%s %s HTTP/1.1\r\nHost: %s\r\n", method, destination->target,
	              destination->authority);
	for (size_t i = 0; i < destination->headers.count; i++)
		buffer_printf(&head, "%s\r\n", destination->headers.items[i]);
	if (http_method_has_body(method, body))
		buffer_printf(&head, "Content-Length: %zu\r\n", body.length);
	buffer_append_text(&head, "\r\n");
	stream_writer_write(writer, buffer_span(&head));
	stream_writer_write(writer, body);
	buffer_finish(&head);
	if (stream_writer_queued(writer) == 0)
		on_sent(request);
	return request;
}

void unix_http_set_reading(struct unix_http *request, bool reading)
{
	if (request->reader)
		(reading ? stream_reader_resume : stream_reader_pause)(request->reader);
}
