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
/* Whether such a program, or one with a ">" prompt, is ready for text and says nothing of work. */
bool prompt_awaits_message(const struct terminal *terminal);
