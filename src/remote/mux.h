/*
 * Many connections over one pair of descriptors, such as ssh's stdin and stdout. Each connection is
 * a channel with a window of its own, so one that is not read holds up no other. Bulk data is kept
 * to what the link can carry without a queue, and small messages go ahead of it.
 *
 * A frame is a type (1 byte), a value (3) and a channel (4), most significant byte first.
 */
#pragma once

#include "base/buffer.h"
#include "base/error.h"
#include "loop/scope.h"

enum {
	MUX_CHANNEL_LIMIT = 2048,
	/* How much of a channel's data may be on its way, or waiting to be read. */
	MUX_WINDOW = 2 * 1024 * 1024,
};

struct mux;
struct mux_channel;

struct mux_callbacks {
	/*
	 * More has come on a channel that the peer opened, and that is not joined yet.
	 * NULL where the peer may open none.
	 */
	void (*received)(void *context, struct mux_channel *channel);
	/* The link has closed, gone silent or broken the rules. It must destroy the scope. */
	void (*ended)(void *context, const struct error *error);
};

/* It lives as long as the scope. The descriptors stay the caller's. */
NEVER_NULL struct mux *mux_create(struct scope *scope, int input, int output,
                                  const struct mux_callbacks *callbacks, void *context);
/* Takes bytes that were read from the input before it was handed over. */
void mux_feed(struct mux *mux, struct span bytes);
/* Takes over a socket, and carries it on a new channel. Past the limit it is closed. */
void mux_open(struct mux *mux, int fd);

/* Destroyed with the channel, which the peer may close at any time. */
NEVER_NULL struct scope *mux_channel_scope(const struct mux_channel *channel);
/* A place for its owner's state, NULL at first. */
NEVER_NULL void **mux_channel_state(struct mux_channel *channel);
/* All that has come so far. */
struct span mux_channel_received(const struct mux_channel *channel);
/* Takes over a socket, which gets all that has come and will come. */
void mux_channel_join(struct mux_channel *channel, int fd);
void mux_channel_close(struct mux_channel *channel);
