/* Results go to stdout, and everything else to stderr. All text is made printable on the way. */
#pragma once

#include <jansson.h>
#include <stdint.h>
#include <stdio.h>

#include "base/error.h"

enum emphasis {
	EMPHASIS_NONE,
	EMPHASIS_STRONG,
	EMPHASIS_FAINT,
	EMPHASIS_GOOD,
	EMPHASIS_WARNING,
	EMPHASIS_BAD,
};

/* Emphasis shows only on a terminal, and not under NO_COLOR. */
void output_text(FILE *file, enum emphasis emphasis, const char *text);

/* One line of a result. */
void output_line(const char *format, ...) PRINTF_LIKE(1, 2);
/* Prints `value`, and releases it. */
void output_json(json_t *value);
/* The same, on one line. */
void output_json_line(json_t *value);
/* A JSON string of any bytes, invalid ones as U+FFFD. NULL and "" give JSON's null. */
json_t *output_json_text(const char *text);
/* ISO 8601, from milliseconds since 1970; null for 0. */
json_t *output_json_time(uint64_t milliseconds);

/* "dunemux: MESSAGE". */
void output_message(const char *format, ...) PRINTF_LIKE(1, 2);
/* The same, as a callback. */
void output_warning(void *context, const char *text);
/* The same, but only for a person at a terminal: progress, and tips. */
void output_remark(const char *format, ...) PRINTF_LIKE(1, 2);
void output_error(const struct error *error);

/* Fails if a result could not be written. A reader that went away is no failure. */
bool output_flush(struct error *error);
