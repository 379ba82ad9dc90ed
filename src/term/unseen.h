/* What a terminal holds and does not show, which someone who is shown its screen must not get. */
#pragma once

#include "term/terminal.h"

/*
 * Forgets history, the titles, the directory, the screen under a full-screen program, and images
 * that are not on the screen. Modes and cursors stay, so the rest of the output can follow.
 */
void terminal_forget_unseen(struct terminal *terminal);
/* The same, and what the screen shows too. */
void terminal_forget_content(struct terminal *terminal);
