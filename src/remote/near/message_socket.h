/* JSON objects, one a line, between two of our processes on this machine. */
#pragma once

#include "loop/scope.h"
#include "proto/json.h"

struct message_socket;

/* `message` is borrowed, and NULL once the other side has gone. It may destroy the scope. */
typedef void message_handler(void *context, const json_t *message);

/* Takes over `fd`, and lives as long as the scope. */
NEVER_NULL struct message_socket *message_socket_create(struct scope *scope, int fd,
                                                        message_handler *handler, void *context);
/* Takes over `message`. */
void message_socket_send(struct message_socket *socket, json_t *message);
