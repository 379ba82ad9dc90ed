/* Times on the wire, such as 2026-01-31T09:09:25.801Z, and milliseconds since 1970. */
#pragma once

#include <stdint.h>

struct timestamp {
	char text[40];
};

struct timestamp timestamp_format(uint64_t milliseconds);
/* 0 for NULL, or for anything else than that form. */
uint64_t timestamp_parse(const char *text);
