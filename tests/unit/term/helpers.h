/* Feeding a terminal, and asserting on what it shows. */
#pragma once

#include "support/unit.h"
#include "term/extract.h"

/* A terminal with 1,000 lines of history that has been fed `output`. */
struct terminal *terminal_showing(int cols, int rows, const char *output);
void feed(struct terminal *terminal, const char *output);
struct cell cell_at(const struct terminal *terminal, int row, int col);

void assert_text(const struct terminal *terminal, struct range range, unsigned flags,
                 const char *expected);
/* These compare rows joined by '\n', without the empty rows at the end. */
void assert_screen(const struct terminal *terminal, const char *expected);
void assert_history(const struct terminal *terminal, const char *expected);
/* History and screen together, with wrapped lines joined. */
void assert_everything(const struct terminal *terminal, const char *expected);

void assert_cursor(const struct terminal *terminal, int row, int col);
/* The cursor is on the screen, lines fit, wide characters are whole, and no cell is a control. */
void assert_sound(const struct terminal *terminal);
/* Also empties the buffer. */
void assert_buffer(struct buffer *buffer, const char *expected);
