/*
 * Either end of a forwarded TCP connection: a socket on one side, and on the other the messages of
 * "ports" in doc/protocol.md. It never blocks, and waits for nothing itself: its owner does that.
 */
#pragma once

#include <stdint.h>

#include "base/buffer.h"
#include "base/error.h"

/* Must not call back into the pipe. No more than a window of data is ever unacknowledged. */
typedef void port_pipe_sender(void *context, bool is_text, struct span message);

/* Zero-fill it, and set the first three. Messages may arrive before `fd` is connected. */
struct port_pipe {
	int fd;
	port_pipe_sender *send;
	void *context;

	struct buffer inbound;
	uint64_t delivered, announced; /* of what came in: to the socket, and to the peer */
	uint64_t sent, acknowledged;
	bool sent_end, received_end, passed_end_on;
	bool has_empty_ack; /* one of 0 bytes has come: see port_pipe_probe */
	int write_failure;
	/* ERROR_CANCELLED if the socket failed, ERROR_REMOTE if the peer's did; ERROR_PROTOCOL. */
	struct error error;
};

enum port_pipe_state {
	PORT_PIPE_OPEN,
	PORT_PIPE_ENDED,
	PORT_PIPE_FAILED,
};

/* The socket stays the caller's. Unless both directions have ended, closing it will reset it. */
void port_pipe_finish(struct port_pipe *pipe);

void port_pipe_take_data(struct port_pipe *pipe, struct span bytes);
void port_pipe_take_text(struct port_pipe *pipe, struct span message);
/*
 * A proxy may answer pings for a peer that is gone, so the client probes, with an acknowledgement
 * of 0 bytes. The agent answers each with its own, and sends one at the start to say that it will.
 */
void port_pipe_probe(struct port_pipe *pipe);
void port_pipe_acknowledge(struct port_pipe *pipe);
/* Gives up, and tells the peer why. */
void port_pipe_fail(struct port_pipe *pipe, const struct error *error);

/* Moves what can be moved. Call it after each message, and when the socket is as wanted. */
enum port_pipe_state port_pipe_pump(struct port_pipe *pipe, bool readable);
bool port_pipe_wants_to_read(const struct port_pipe *pipe);
bool port_pipe_wants_to_write(const struct port_pipe *pipe);
