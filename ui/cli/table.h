/* Aligned columns on stdout. */
#pragma once

#include "cli/output.h"

/* Zero-filled but for `columns`. */
struct table {
	size_t columns;
	struct table_cell *cells;
	size_t count;
	size_t capacity;
};

/* Adds the next cell, row after row. */
void table_add(struct table *table, enum emphasis emphasis, const char *format, ...)
	PRINTF_LIKE(3, 4);
/* Adds a local date and time, from milliseconds since 1970; "-" for 0. */
void table_add_time(struct table *table, uint64_t milliseconds);
/* Adds a row of headings, but only on a terminal: a pipe gets one line an item and no more. */
void table_add_headings(struct table *table, const char *const *headings);
/* Prints the table, and frees its cells. */
void table_print(struct table *table);
