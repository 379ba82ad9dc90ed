/* Copy mode, laid over a view that has a terminal. */
#pragma once

#include "tui/core/view.h"
#include "tui/features/copy/copy_mode.h"

/* Keeps the place if it is open, and replaces any other overlay. Returns its view. */
NEVER_NULL struct view *scrollback_open(struct view *below, enum copy_start start);
