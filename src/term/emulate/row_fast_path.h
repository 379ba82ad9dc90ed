/*
 * The fast path for text within one row. What goes on the end of a row is packed for history as it
 * arrives, and never becomes cells unless the program comes back to change it.
 */
#pragma once

#include "term/emulate/state.h"

/* Takes some text, no further than the row goes. Returns how many bytes, which may be 0. */
size_t row_fast_path_run(struct terminal *terminal, struct span bytes);
