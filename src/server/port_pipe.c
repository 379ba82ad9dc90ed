#include "server/port_pipe.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/param.h>
#include <sys/socket.h>

#include "proto/frame.h"

enum {
	WINDOW = 1024 * 1024,
	ACK_EVERY = WINDOW / 4,
	MESSAGE_SIZE = 64 * 1024,
};

static bool has_failed(const struct port_pipe *pipe)
{
	return pipe->error.kind != ERROR_NONE;
}

void port_pipe_finish(struct port_pipe *pipe)
{
	/* A plain close would pass a cut-off stream for a whole one. */
	if (pipe->fd >= 0 && !(pipe->sent_end && pipe->passed_end_on)) {
		struct linger at_once = {.l_onoff = 1};
		setsockopt(pipe->fd, SOL_SOCKET, SO_LINGER, &at_once, sizeof(at_once));
	}
	buffer_finish(&pipe->inbound);
}

static void send_frame(struct port_pipe *pipe, const struct frame *frame)
{
	struct buffer text = {0};
	frame_format(&text, frame);
	pipe->send(pipe->context, true, buffer_span(&text));
	buffer_finish(&text);
}

void port_pipe_probe(struct port_pipe *pipe)
{
	send_frame(pipe, &(struct frame){.type = FRAME_ACK});
}

void port_pipe_acknowledge(struct port_pipe *pipe)
{
	pipe->announced = pipe->delivered;
	send_frame(pipe, &(struct frame){.type = FRAME_ACK, .input = pipe->announced});
}

void port_pipe_fail(struct port_pipe *pipe, const struct error *error)
{
	buffer_finish(&pipe->inbound);
	if (has_failed(pipe))
		return;
	pipe->error = *error;
	struct frame frame = {.type = FRAME_ERROR};
	snprintf(frame.message, sizeof(frame.message), "%s", error->cause);
	send_frame(pipe, &frame);
}

static void fail_because(struct port_pipe *pipe, enum error_kind kind, const char *cause)
{
	struct error error;
	error_set(&error, kind, "%s", cause);
	port_pipe_fail(pipe, &error);
}

void port_pipe_take_data(struct port_pipe *pipe, struct span bytes)
{
	if (bytes.length == 0 || pipe->write_failure || has_failed(pipe))
		return;
	if (pipe->received_end || pipe->inbound.length + bytes.length > WINDOW)
		fail_because(pipe, ERROR_PROTOCOL, "more was forwarded than was allowed");
	else
		buffer_append_span(&pipe->inbound, bytes);
}

void port_pipe_take_text(struct port_pipe *pipe, struct span message)
{
	struct frame frame;
	if (!frame_parse(message, &frame))
		fail_because(pipe, ERROR_PROTOCOL, "a forwarded connection got a malformed frame");
	else if (frame.type == FRAME_ACK && frame.input == 0)
		pipe->has_empty_ack = true;
	else if (frame.type == FRAME_ACK)
		pipe->acknowledged = MIN(MAX(pipe->acknowledged, frame.input), pipe->sent);
	else if (frame.type == FRAME_EOF)
		pipe->received_end = true;
	else if (frame.type == FRAME_ERROR && !has_failed(pipe))
		error_set(&pipe->error, ERROR_REMOTE, "%s", frame.message);
}

bool port_pipe_wants_to_read(const struct port_pipe *pipe)
{
	return !pipe->sent_end && !has_failed(pipe) && pipe->sent - pipe->acknowledged < WINDOW;
}

bool port_pipe_wants_to_write(const struct port_pipe *pipe)
{
	return pipe->inbound.length > 0;
}

static void write_socket(struct port_pipe *pipe)
{
	ssize_t count = send(pipe->fd, pipe->inbound.data, pipe->inbound.length,
	                     MSG_DONTWAIT | MSG_NOSIGNAL);
	if (count < 0 && errno != EAGAIN) {
		pipe->write_failure = errno;
		buffer_finish(&pipe->inbound);
	} else if (count > 0) {
		buffer_consume(&pipe->inbound, (size_t)count);
		pipe->delivered += (uint64_t)count;
	}
	if (pipe->delivered - pipe->announced >= ACK_EVERY)
		port_pipe_acknowledge(pipe);
}

static void read_socket(struct port_pipe *pipe)
{
	char bytes[MESSAGE_SIZE];
	size_t room = WINDOW - (pipe->sent - pipe->acknowledged);
	ssize_t count = recv(pipe->fd, bytes, MIN(sizeof(bytes), room), MSG_DONTWAIT);
	if (count > 0) {
		pipe->sent += (uint64_t)count;
		pipe->send(pipe->context, false, (struct span){bytes, (size_t)count});
	} else if (count == 0 && !pipe->write_failure) {
		pipe->sent_end = true;
		send_frame(pipe, &(struct frame){.type = FRAME_EOF});
	} else if (count == 0 || errno != EAGAIN) {
		fail_because(pipe, ERROR_CANCELLED,
		             strerror(count == 0 ? pipe->write_failure : errno));
	}
}

enum port_pipe_state port_pipe_pump(struct port_pipe *pipe, bool readable)
{
	if (port_pipe_wants_to_write(pipe))
		write_socket(pipe);
	if (readable && port_pipe_wants_to_read(pipe))
		read_socket(pipe);
	/* A service may answer and hang up without reading on: its answer goes out first. */
	if (pipe->write_failure && pipe->sent_end)
		fail_because(pipe, ERROR_CANCELLED, strerror(pipe->write_failure));
	if (port_pipe_wants_to_write(pipe))
		return PORT_PIPE_OPEN;

	if (pipe->received_end && !pipe->passed_end_on && !pipe->write_failure) {
		shutdown(pipe->fd, SHUT_WR);
		pipe->passed_end_on = true;
	}
	if (has_failed(pipe))
		return PORT_PIPE_FAILED;
	return pipe->sent_end && pipe->passed_end_on ? PORT_PIPE_ENDED : PORT_PIPE_OPEN;
}
