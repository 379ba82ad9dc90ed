/* Handing over to the TUI. */
#pragma once

#include "cli/invocation.h"
#include "tui/shell/tui.h"

/* Whether stdin and stdout are a terminal. */
bool full_screen_possible(void);
/* The same, with the error "WHAT needs a terminal". */
bool full_screen_require(const char *what, const char *advice, struct error *error);

/* For when stdin was a pipe that has been read: makes it the controlling terminal, if any. */
void full_screen_reopen_input(void);

/* `options` says what to show; the rest is filled in. Prints the exit summary afterwards. */
bool full_screen_run(struct invocation *invocation, struct tui_options options,
                     struct error *error);
