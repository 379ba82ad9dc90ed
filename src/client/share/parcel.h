/* The messages between a relay and its audience's thread, which share no memory but two pipes. */
#pragma once

#include <stdint.h>

#include "base/buffer.h"
#include "proto/job.h"

enum parcel_kind {
	/* To the audience. Closing the pipe ends the link. */
	PARCEL_OUTPUT,
	PARCEL_SIZE,
	PARCEL_EXIT,
	/* From it. */
	PARCEL_INPUT,
	PARCEL_VIEWERS,
};

struct parcel {
	enum parcel_kind kind;
	int cols, rows;
	size_t viewers;
	struct exit_status exit;
	struct span bytes;
};

void parcel_append(struct buffer *out, const struct parcel *parcel);
/* Takes a whole parcel off the front of `*input`, from which its bytes are borrowed. */
bool parcel_next(struct span *input, struct parcel *parcel);
