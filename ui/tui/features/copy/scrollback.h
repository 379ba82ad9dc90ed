/* Copy mode as a view, and the paste buffer. */
#pragma once

#include "tui/core/view.h"
#include "tui/features/copy/copy_mode.h"

/* Lays it over a view that has a terminal, in place of any other there, or keeps it if it is open.
 */
NEVER_NULL struct view *scrollback_open(struct view *below, enum copy_start start);

/* To the paste buffer and the system clipboard, with a notice that starts with `what`. */
void clipboard_write(struct app *app, const char *what, struct span text);
/* What a view's program writes. Unless the user is in that view, it waits for their key. */
void clipboard_write_for(struct view *view, struct span text);
