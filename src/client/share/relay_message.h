/* The messages between a relay and its server's thread, which share no memory but two pipes. */
#pragma once

#include <stdint.h>

#include "base/buffer.h"
#include "proto/job.h"

/* Until the first RELAY_SIZE. */
enum {
	RELAY_DEFAULT_COLS = 80,
	RELAY_DEFAULT_ROWS = 24,
};

enum relay_message_kind {
	/* To the server. Closing the pipe ends the link. */
	RELAY_OUTPUT,
	RELAY_SIZE,
	RELAY_EXIT,
	RELAY_INPUT_DONE, /* `count` more bytes of input have reached the session */
	RELAY_LINK_UP,    /* the link to the session works, with a round trip of `count` ms */
	RELAY_LINK_DOWN,
	/* From it. */
	RELAY_INPUT,
	RELAY_VIEWERS, /* there are `count` */
};

struct relay_message {
	enum relay_message_kind kind;
	int cols, rows;
	size_t count;
	struct exit_status exit;
	struct span bytes;
};

void relay_message_append(struct buffer *out, const struct relay_message *message);
/* Takes a whole message off the front of `*input`, from which its bytes are borrowed. */
bool relay_message_next(struct span *input, struct relay_message *message);
