/*
 * libvterm's state layer, which moves the cursor, keeps the tab stops, and works out what to erase
 * and scroll. It crashes or hangs on many small inputs, so it never sees the program's bytes: only
 * short, whole sequences that are written here, and text that is known to fit its row.
 *
 * It can neither report nor restore a pending wrap, so wrapping is ours, and off in libvterm.
 */
#pragma once

#include "term/emulate/state.h"

/* Starts at the terminal's size, with the cursor where it is and no margins. */
void libvterm_init(struct terminal *terminal);
void libvterm_finish(struct terminal *terminal);
/* Follows the terminal to a new size. Margins are reset; tab stops and the cursor stay. */
void libvterm_resize(struct terminal *terminal, int old_cols);

/* Sends a control or a sequence of our own. This and the next end a pending wrap. */
void libvterm_send(struct terminal *terminal, const char *sequence);
/* Sends a CSI without a leader. `second` may be PARAMETER_MISSING. */
void libvterm_send_csi(struct terminal *terminal, int command, int first, int second);

/* Each writes at the cursor, which the caller then moves. What is written must fit the row. */
void libvterm_put_text(struct terminal *terminal, struct span ascii);
void libvterm_put_cell(struct terminal *terminal, struct cell cell);

/* To a place on the screen; in origin mode, to the nearest place within the margins. */
void libvterm_move(struct terminal *terminal, int row, int col);
/* These two also send the cursor home. */
void libvterm_set_margins(struct terminal *terminal, struct margins margins);
void libvterm_set_origin(struct terminal *terminal, bool origin);

/* Fills in the tab stops that come before the last of `cols` columns. Returns how many. */
int libvterm_tab_stops(const struct terminal *terminal, int cols, int stops[TERMINAL_MAX_SIZE]);
