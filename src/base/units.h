/* Numbers, durations, sizes and signals, as people write them. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "base/buffer.h"

/* Decimal digits and nothing else, up to `max`. */
bool parse_number(struct span text, uint64_t max, uint64_t *number);
/* A decimal such as "1.5", times what `unit_of` gives for the text after it; 0 refuses that. */
bool parse_scaled(const char *text, uint64_t (*unit_of)(const char *suffix), uint64_t max_units,
                  uint64_t *number);
/* "512M", "1.5g", "2 GiB", "4GB": all in powers of 1024. A bare number is bytes. */
bool parse_byte_size(const char *text, uint64_t *bytes);
/* Seconds, possibly with a fraction, or with the unit s, m, h or d. */
bool parse_duration(const char *text, uint64_t *milliseconds);
/* "INT", "sigterm", "9", "RTMIN+1", or else 0. Numbers are Linux's, as the sandbox is. */
int parse_signal(const char *text);
/* "INT" for 2; NULL for a number with no name. */
const char *signal_name(int number);

/* Returned by value, so that it can be an argument: `format_size(n).text`. */
struct short_text {
	char text[24];
};

/* "912 B", "1.5 KiB", "12 MiB". */
struct short_text format_size(uint64_t bytes);
/* "4s", "3m 05s", "2h 10m", "3d 4h". */
struct short_text format_duration(uint64_t milliseconds);
