/* Working with a sandbox's files from the TUI: what other features need to know. */
#pragma once

#include "tui/core/view.h"

/* How many transfers leaving now would cut short, counting an edit that is yet to be sent. */
size_t files_unfinished(struct app *app);
