/*
 * How clients talk to a gateway. Every message is one JSON object, which ends when its sender
 * stops writing.
 *
 * Its stdin, a pipe, brings {"agent": PID, "internet": BOOL} and, with secrets,
 * "values": {NAME: VALUE}, "certificate" and "key".
 *
 * It then serves the unix socket at GATEWAY_CONTROL_FD, a request and a reply to a connection. A
 * request with "rules", each HOST[:PORT] or NAME@HOST[:PORT], replaces those that it had: at first
 * none. Every reply has "traffic", and may have an "error".
 */
#pragma once

#include <jansson.h>

#include "base/error.h"

#define GATEWAY_FLAG "--gateway"

enum {
	GATEWAY_CONTROL_FD = 3
};

/* A new reference, or NULL. */
json_t *control_read(int fd);
/* Releases `message`. */
bool control_write(int fd, json_t *message);
/* Gives each call on the socket a time limit. */
void control_limit_time(int fd);
