/* A terminal's contents as text: selections, words, commands and their output. */
#pragma once

#include "term/terminal.h"

/* From `start` up to, and not including, `end`. A column may lie past the right edge. */
struct range {
	struct position start, end;
};

/* Negative, zero or positive, as `left` comes before, at or after `right`. */
int position_compare(struct position left, struct position right);
bool range_contains(struct range range, struct position position);

enum extract_flag {
	EXTRACT_RECTANGLE = 1 << 0,  /* the columns between the two corners, of each line */
	EXTRACT_KEEP_WRAPS = 1 << 1, /* a line break after each row, as the screen shows it */
	EXTRACT_STYLES = 1 << 2,     /* with SGR sequences */
};

/*
 * Adds the text, with no blanks at the ends of lines and no break where a line only wrapped. A
 * range that ends at column 0 of the next line includes the line break.
 */
void extract_text(const struct terminal *terminal, struct range range, unsigned flags,
                  struct buffer *out);

/* The rows that a wrapped line takes, for a triple click. */
struct range extract_paragraph(const struct terminal *terminal, int64_t line);
/* The word, path or run of blanks at a position, across wraps, for a double click. */
struct range extract_word(const struct terminal *terminal, struct position position);

/* The nearest prompt before or after `line`. False if the shell marked none there. */
bool extract_prompt(const struct terminal *terminal, int64_t line, bool backward, int64_t *found);
/* The output of the last command that began at or before `line`, finished or not. */
bool extract_command_output(const struct terminal *terminal, int64_t line, struct range *found);
