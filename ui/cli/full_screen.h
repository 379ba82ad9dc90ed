/* Handing over to the TUI. */
#pragma once

#include "cli/invocation.h"
#include "tui/shell/tui.h"

/* Whether stdin and stdout are a terminal. */
bool full_screen_possible(void);

/* For when stdin was a pipe that has been read: makes it the controlling terminal, if any. */
void full_screen_reopen_input(void);

/* `options` says what to show; the rest is filled in. Prints the farewell afterwards. */
bool full_screen_run(struct invocation *invocation, struct tui_options options,
                     struct error *error);
