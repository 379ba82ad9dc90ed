#include "remote/far/routed_request.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/units.h"
#include "loop/fd_io.h"
#include "remote/failure.h"
#include "remote/names.h"

/* Empty, with NULL for its data, if there is no such header. */
static struct span find_header(struct span head, const char *name)
{
	for (const char *end; (end = memmem(head.data, head.length, "\r\n", 2));) {
		struct span line = span_first(head, (size_t)(end - head.data));
		if (span_starts_with(line, name))
			return span_after(line, strlen(name));
		head = span_after(head, line.length + 2);
	}
	return (struct span){0};
}

static const char *keep(struct scope *scope, struct span text)
{
	char *copy = scope_alloc(scope, text.length + 1);
	return text.length > 0 ? memcpy(copy, text.data, text.length) : copy;
}

struct routed_request *routed_request_parse(struct mux_channel *channel, struct span *body)
{
	struct span received = mux_channel_received(channel);
	const char *end = memmem(received.data, received.length, "\r\n\r\n", 4);
	if (!end)
		return NULL;
	struct span head = span_first(received, (size_t)(end - received.data) + 4);
	struct span sandbox = find_header(head, SANDBOX_HEADER);
	struct span length_text = find_header(head, "Content-Length: ");
	uint64_t length = 0;
	*body = span_after(received, head.length);
	if (!sandbox.data && parse_number(length_text, MUX_WINDOW, &length) &&
	    body->length < length)
		return NULL;

	struct scope *scope = mux_channel_scope(channel);
	struct routed_request *request = scope_alloc(scope, sizeof(*request));
	*request = (struct routed_request){
		.channel = channel,
		.scope = scope,
		.line = keep(scope, span_first(head, strcspn(head.data, "\r"))),
		.sandbox = sandbox.data ? keep(scope, sandbox) : NULL,
		.endpoint = keep(scope, find_header(head, ENDPOINT_HEADER)),
		.starts = find_header(head, START_HEADER).data != NULL,
	};
	return request;
}

/* The reply goes through a socket, as an agent's does. The client closes it, knowing its length. */
static void send_reply(struct routed_request *request, const char *status, struct span body)
{
	int ends[2];
	if (socketpair(AF_UNIX, SOCK_STREAM, 0, ends) != 0) {
		mux_channel_close(request->channel);
		return;
	}
	fcntl(ends[0], F_SETFD, FD_CLOEXEC);
	struct fd_writer *writer =
		fd_writer_create(request->scope, ends[1], &(struct fd_writer_callbacks){0}, NULL);
	close(ends[1]);
	char *head = xasprintf("HTTP/1.1 %s\r\nContent-Length: %zu\r\n\r\n", status, body.length);
	fd_writer_write(writer, span_of(head));
	fd_writer_write(writer, body);
	free(head);
	mux_channel_join(request->channel, ends[0]);
}

static void send_json(struct routed_request *request, const char *status, json_t *body)
{
	struct buffer text = {0};
	json_append_and_release(&text, body);
	send_reply(request, status, buffer_span(&text));
	buffer_finish(&text);
}

void routed_request_reply(struct routed_request *request, json_t *body)
{
	send_json(request, "200 OK", body);
}

void routed_request_reply_bytes(struct routed_request *request, struct span body)
{
	send_reply(request, "200 OK", body);
}

const char *routed_request_reword(struct routed_request *request, const char *text)
{
	static const char local[] = "@local";
	if (!text)
		return NULL;
	struct buffer words = {0};
	for (const char *found; (found = strstr(text, local)); text = found + strlen(local))
		buffer_printf(&words, "%.*s%s", (int)(found - text), text, request->endpoint);
	buffer_append_text(&words, text);
	const char *reworded = keep(request->scope, buffer_span(&words));
	buffer_finish(&words);
	return reworded;
}

void routed_request_fail(struct routed_request *request, const struct error *cause)
{
	struct error error;
	error_set(&error, cause->kind, "%s", routed_request_reword(request, cause->cause));
	error_advise(&error, "%s", routed_request_reword(request, cause->next_step));
	/* A WebSocket client sees only the status, where 404 would mean that the job is missing. */
	bool gone = error.kind == ERROR_STOPPED || error.kind == ERROR_NOT_FOUND;
	send_json(request, gone ? "410 Gone" : "502 Bad Gateway", failure_to_json(&error));
}
