/* What a screen says about whether its program waits for somebody. It keeps no state. */
#pragma once

#include "base/strv.h"
#include "term/terminal.h"

/* Whether the cursor is at a prompt that the shell has marked (OSC 133). */
bool prompt_is_at_cursor(const struct terminal *terminal);

/*
 * Adds the lines that could be a question still open, lowest first and without borders. A program
 * that shows the cursor asks just above it, with only choices in between. One that hides it draws
 * a dialog, and erases that when it is answered. They keep to the bounds of proto/job.h.
 *
 * Returns how many of the last lie above the box that the user types in: those are conversation.
 */
size_t prompt_question_lines(const struct terminal *terminal, struct strv *lines);

/* Whether the modes are those of a program that draws its own interface and reads keys. */
bool prompt_is_application(const struct terminal *terminal);

enum prompt_readiness {
	PROMPT_UNKNOWN,
	PROMPT_BUSY,  /* it offers a key to interrupt it */
	PROMPT_READY, /* such a program, or one with a ">" prompt, is waiting for a message */
};

enum prompt_readiness prompt_read_readiness(const struct terminal *terminal);
/* The last line of text, not counting an input box and what is below it. A string to free. */
NEVER_NULL char *prompt_last_line(const struct terminal *terminal);
