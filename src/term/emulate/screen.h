/* Changes to the cells of the screen that is shown, and what of them goes to history. */
#pragma once

#include "term/emulate/state.h"

/* Moves the rows of an area up, or down if `count` is negative. */
void screen_scroll(struct terminal *terminal, struct margins area, int count, uint32_t background);
/* What a line feed does at the bottom margin. There must be no side margins. */
void screen_scroll_up(struct terminal *terminal);
/* Moves the columns of an area left, or right if `count` is negative. */
void screen_shift(struct terminal *terminal, struct margins area, int count);
void screen_erase(struct terminal *terminal, struct margins area);
/* Erases the cursor's row from a column to its end. */
void screen_erase_row_from(struct terminal *terminal, int col);

/* Empties the screen. What the main screen showed goes to history. */
void screen_clear(struct terminal *terminal);
/* Shows the alternate screen, always empty, or the main one. */
void screen_switch(struct terminal *terminal, bool alternate);
/* To be called after output, before anyone reads the rows. */
void screen_trim_overhangs(struct terminal *terminal);
