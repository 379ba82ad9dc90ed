/* Copy mode, laid over a view that has a terminal. */
#pragma once

#include "tui/app/view.h"
#include "tui/copy/copy_mode.h"

/* Replaces whatever lay over `below`. Returns the new view, which can take input at once. */
NEVER_NULL struct view *scrollback_open(struct view *below, enum copy_start start);
