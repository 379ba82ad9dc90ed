/* A terminal as the bytes that rebuild it. */
#pragma once

#include "term/terminal.h"

/*
 * Adds the newest `history_lines` of history, both screens, the cursors, every mode and any
 * half-read sequence. Written to a new or restarted terminal of the same size, they give the same
 * terminal, on which the rest of the output can follow. They hold no query, bell or notification,
 * and other emulators can read them too. Links are left out once their targets pass 8 MiB.
 */
void terminal_snapshot(const struct terminal *terminal, int history_lines, struct buffer *out);
/*
 * The same, with only the ids of pictures: those are added to `pictures`, which copies no pixels.
 * The reader needs them first, from terminal_add_pictures() or as the bytes of the next function.
 */
void terminal_snapshot_apart(const struct terminal *terminal, int history_lines,
                             struct picture_store *pictures, struct buffer *out);
void snapshot_pictures(const struct picture_store *store, struct buffer *out);

/*
 * How many rows a picture takes depends on the cell size, so that must change at the same byte for
 * everyone who reads the output, now or later. If the outer terminal's has changed, and `next`
 * could depend on it, this adds a sequence that is to go into the output before `next`.
 */
void snapshot_new_cell_size(const struct terminal *terminal, struct span next, struct buffer *out);
