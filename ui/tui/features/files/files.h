/* Working with a sandbox's files from the TUI: what the rest of it needs to know. */
#pragma once

#include "client/transfer/queue.h"
#include "tui/core/view.h"

struct files;

/* It goes with the app's scope. */
NEVER_NULL struct files *files_create(struct app *app);
/* Must be told of every change in the app's transfer queue. */
void files_report(struct files *files, const struct transfer_status *status);
/* How many transfers leaving now would cut short, counting an edit that is yet to be sent. */
size_t files_unfinished(const struct files *files);
/* Adds a line that says where such an edit is left. */
void files_describe(const struct files *files, struct buffer *out);

/*
 * A file dropped on a terminal arrives as a pasted path. If `text` is that, and `view` a session
 * that can be typed in, this asks whether to upload it or paste it, and returns true.
 */
bool files_offer_drop(struct view *view, struct span text);
