/*
 * A connector is a background process that runs one command, such as ssh, for all the dunemux
 * processes of this machine. It ends when the command does, or soon after its last client has left.
 *
 * It has two sockets. Each connection to the data socket is carried to the far end. On the control
 * socket it speaks in messages (message_socket.h):
 *
 *	from a client    {"join": true}, and then {"answer": TEXT, "prompt": NUMBER}
 *	to a client      {"prompt": NUMBER, "text", "hint"}, which a NUMBER of 0 withdraws;
 *	                 {"ready": true}; a failure (failure.h), which is the last
 *	from askpass     {"text", "hint"}; it gets the answer
 */
#pragma once

#include "base/error.h"

/* Followed by the control socket's path, "install" or "look", and the command. */
#define CONNECTOR_FLAG "--connector"
/* After the control socket's path, these give the data socket, and the program that ssh asks. */
#define DATA_SOCKET_SUFFIX ".data"
#define ASKPASS_SUFFIX ".askpass"

/* `words` follow the flag. The calling process exits with 0 as soon as a connector listens. */
bool connector_run(const char *const *words, struct error *error);
