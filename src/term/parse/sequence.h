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

/*
 * The same, quickly, for the usual kind: with no colon, no intermediate and no number of more than
 * four digits. It returns 0 for all others, and for one at the very end of `bytes`.
 */
static inline size_t sequence_parse_usual_csi(struct span bytes, struct sequence *sequence)
{
	enum {
		MOST_DIGITS = 4,
		OPENING = sizeof("\033[?") - 1,
	};
	if (bytes.length <= OPENING + MOST_DIGITS || bytes.data[1] != '[')
		return 0;
	const uint8_t *in = (const uint8_t *)bytes.data + 2;
	const uint8_t *last_start = (const uint8_t *)bytes.data + bytes.length - MOST_DIGITS - 1;
	int leader = *in == '?' ? *in++ : 0;
	int count = 0;
	for (;; in++) {
		int value = PARAMETER_MISSING;
#pragma GCC unroll 4
		for (int digits = 0; digits < MOST_DIGITS; digits++, in++) {
			unsigned digit = *in - (unsigned)'0';
			if (digit > 9)
				break;
			value = (digits > 0 ? value * 10 : 0) + (int)digit;
		}
		sequence->parameters[count++] = value;
		if (*in != ';')
			break;
		if (in >= last_start || count == SEQUENCE_MAX_PARAMETERS)
			return 0;
	}
	if (*in < '@' || *in > '~')
		return 0;
	sequence->command = COMMAND(leader, 0, *in);
	sequence->count = count;
	sequence->after_colon = 0;
	return in + 1 - (const uint8_t *)bytes.data;
}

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
