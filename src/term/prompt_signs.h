/* What a screen says about whether its program waits for somebody. It keeps no state. */
#pragma once

#include "base/strv.h"
#include "term/terminal.h"

enum {
	/* A bell this soon after a key is the answer to that key, and calls for nobody. */
	PROMPT_OWN_BELL_MS = 1000
};

/* Whether the cursor is at a prompt that the shell has marked (OSC 133). */
bool prompt_is_at_cursor(const struct terminal *terminal);

/*
 * Adds the lines that could be a question still open, lowest first and without borders. A program
 * that shows the cursor asks just above it, with only choices in between. One that hides it draws
 * a dialog, and erases that when it is answered. They keep to the bounds of proto/job.h.
 */
void prompt_question_lines(const struct terminal *terminal, struct strv *lines);
