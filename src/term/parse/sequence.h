/* An escape sequence or a control sequence (CSI), taken apart. */
#pragma once

#include <stdint.h>

#include "base/buffer.h"

enum {
	ESC = 0x1b,
	SEQUENCE_MAX_LENGTH = 256,
	SEQUENCE_MAX_PARAMETERS = 32,
	PARAMETER_MAX = 65535,
	PARAMETER_MISSING = -1,
};

/* A sequence's name, as one number to switch on: COMMAND('?', '$', 'p'). A bare final is itself. */
#define COMMAND(leader, intermediate, final) ((leader) << 16 | (intermediate) << 8 | (final))

struct sequence {
	int command;
	int count;            /* at least 1 for a CSI */
	uint32_t after_colon; /* a bit for each parameter that is a part of the one before */
	int parameters[SEQUENCE_MAX_PARAMETERS];
};

/* Reads a CSI, ESC and all. Returns its length; 0 if it is cut short, too long or irregular. */
size_t sequence_parse_csi(struct span bytes, struct sequence *sequence);

/* A parameter, or `fallback` where it is missing or 0. */
static inline int sequence_get(const struct sequence *sequence, int index, int fallback)
{
	bool given = index < sequence->count && sequence->parameters[index] > 0;
	return given ? sequence->parameters[index] : fallback;
}

/* Takes the text up to the next `separator`, and that too, off the front of a control string. */
struct span field_take(struct span *text, char separator);
/* A field of digits as a number, at most PARAMETER_MAX; otherwise PARAMETER_MISSING. */
int field_number(struct span field);
