/* What the commands that open a pane with a new session share. */
#pragma once

#include "tui/core/run.h"
#include "tui/features/session/open.h"

/* The flags of a split. Those of a new tab start at the second. */
extern const struct flag new_pane_flags[];

/* A whole command. Its variant is the placement. */
void open_by_command(struct command_run *run);
