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
