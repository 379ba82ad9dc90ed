#include "net/transport/unix_http.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/param.h>
#include <unistd.h>

#include "base/units.h"
#include "loop/fd_io.h"

enum {
	LINE_LIMIT = 64 * 1024,
	MAX_SIZE_DIGITS = 15,
};

#define UNTIL_CLOSED UINT64_MAX

enum reply_part {
	PART_STATUS,
	PART_HEADERS,
	PART_BODY,
	PART_CHUNK_SIZE,
	PART_TRAILERS,
};

struct unix_http {
	const struct destination *destination;
	const struct unix_http_callbacks *callbacks;
	void *context;
	struct fd_reader *reader;
	size_t body_length; /* of the request */
	struct buffer line;
	uint64_t status;
	enum reply_part part;
	bool chunked;
	uint64_t remaining; /* of the body or chunk */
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

/* This and the next three return false once there is no more to read. */
static bool take_header(struct unix_http *request, struct span line)
{
	static const char length_name[] = "Content-Length:";
	request->chunked |= has_name(line, "Transfer-Encoding:");
	if (has_name(line, length_name) &&
	    !parse_number(span_trim(span_after(line, strlen(length_name))), INT64_MAX,
	                  &request->remaining))
		return end(request, ERROR_PROTOCOL, "is not HTTP");
	if (line.length == 0)
		request->part = request->chunked ? PART_CHUNK_SIZE : PART_BODY;
	if (request->status == 204)
		request->remaining = 0;
	return request->callbacks->header(request->context, (int)request->status, line);
}

static bool take_chunk_size(struct unix_http *request, struct span line)
{
	if (line.length > MAX_SIZE_DIGITS ||
	    strspn(line.data, "0123456789abcdefABCDEF") != line.length)
		return end(request, ERROR_PROTOCOL, "is not HTTP");
	request->remaining = strtoull(line.data, NULL, 16);
	request->part = request->remaining > 0 ? PART_BODY : PART_TRAILERS;
	return true;
}

static bool take_line(struct unix_http *request, struct span line)
{
	if (request->part == PART_HEADERS)
		return take_header(request, line);
	/* An empty line ends the chunk before. */
	if (request->part == PART_CHUNK_SIZE)
		return line.length == 0 || take_chunk_size(request, line);
	if (request->part == PART_TRAILERS)
		return line.length > 0 || end(request, ERROR_NONE, "");
	request->part = PART_HEADERS;
	struct span digits = span_first(span_after(line, strlen("HTTP/1.1 ")), 3);
	return (span_starts_with(line, "HTTP/1.") && parse_number(digits, 599, &request->status) &&
	        request->status >= 200) ||
	       end(request, ERROR_PROTOCOL, "is not HTTP");
}

/* Takes a line, or a piece of the body, off the front of `bytes`. */
static bool take_some(struct unix_http *request, struct span *bytes)
{
	if (request->part == PART_BODY) {
		struct span piece = span_first(*bytes, MIN(bytes->length, request->remaining));
		*bytes = span_after(*bytes, piece.length);
		request->remaining -= request->remaining == UNTIL_CLOSED ? 0 : piece.length;
		if (request->chunked && request->remaining == 0)
			request->part = PART_CHUNK_SIZE;
		return request->callbacks->body(request->context, piece);
	}
	const char *newline = memchr(bytes->data, '\n', bytes->length);
	size_t length = newline ? (size_t)(newline - bytes->data) + 1 : bytes->length;
	buffer_append(&request->line, bytes->data, length);
	*bytes = span_after(*bytes, length);
	if (!newline)
		return request->line.length < LINE_LIMIT ||
		       end(request, ERROR_LIMIT, "has too long a header");
	bool goes_on = take_line(request, span_trim(buffer_span(&request->line)));
	buffer_truncate(&request->line, 0);
	return goes_on;
}

static void on_data(void *context, struct span bytes)
{
	struct unix_http *request = context;
	bool goes_on = true;
	while (goes_on && bytes.length > 0)
		goes_on = take_some(request, &bytes) &&
		          (request->part != PART_BODY || request->remaining > 0 ||
		           end(request, ERROR_NONE, ""));
	if (goes_on)
		return;
	fd_reader_destroy(request->reader);
	request->reader = NULL;
}

static void on_closed(void *context, const struct error *error)
{
	struct unix_http *request = context;
	bool whole = !error && request->part == PART_BODY && request->remaining == UNTIL_CLOSED;
	end(request, whole ? ERROR_NONE : ERROR_NETWORK, "was cut short");
}

static void on_sent(void *context)
{
	struct unix_http *request = context;
	request->callbacks->sent(request->context, request->body_length);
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
	request->reader = fd_reader_create(
		scope, fd, &(struct fd_reader_callbacks){on_data, on_closed}, request);
	/* If writing fails, the server has refused early: its reply, or none, tells more. */
	struct fd_writer *writer =
		fd_writer_create(scope, fd, &(struct fd_writer_callbacks){on_sent}, request);
	close(fd);

	struct buffer head = {0};
	buffer_printf(&head, "%s %s HTTP/1.1\r\nHost: %s\r\n", method, destination->target,
	              destination->authority);
	for (size_t i = 0; i < destination->headers.count; i++)
		buffer_printf(&head, "%s\r\n", destination->headers.items[i]);
	if (http_method_has_body(method, body))
		buffer_printf(&head, "Content-Length: %zu\r\n", body.length);
	buffer_append_text(&head, "\r\n");
	fd_writer_write(writer, buffer_span(&head));
	fd_writer_write(writer, body);
	buffer_finish(&head);
	if (fd_writer_queued(writer) == 0)
		on_sent(request);
	return request;
}

void unix_http_set_reading(struct unix_http *request, bool reading)
{
	if (request->reader)
		(reading ? fd_reader_resume : fd_reader_pause)(request->reader);
}
