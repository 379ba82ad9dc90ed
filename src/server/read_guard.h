/*
 * Decides when libwebsockets may read a WebSocket. If version 4.1 reads the end of a socket while
 * it holds output for it, it tries again for ever, and serves nobody else. So for as long as it
 * holds any, it is kept from reading by itself, and is given one read each time there is input.
 */
#pragma once

#include "server/internal.h"

struct read_guard;

/* The connection must outlive it. */
NEVER_NULL struct read_guard *read_guard_create(struct server_connection *connection);
void read_guard_destroy(struct read_guard *guard);

/* To be called after each write, and whenever the connection is writable. */
void read_guard_update(struct read_guard *guard);
/* To be called after each message: libwebsockets may have put the rest of that read aside. */
void read_guard_note_message(struct read_guard *guard);
/* Stops all reading, or allows it again. */
void read_guard_pause(struct read_guard *guard, bool paused);
