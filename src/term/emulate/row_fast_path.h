/* The fast path for text that goes on the end of a row: it is packed for history as it arrives. */
#pragma once

#include "term/emulate/state.h"

/* Takes text, as far as the row goes. Returns how many bytes, which may be 0. */
size_t row_fast_path_run(struct terminal *terminal, struct span bytes);
