/* Asking the terminal that a command runs on, outside the full-screen client. */
#pragma once

#include "base/buffer.h"

/*
 * Adds what it replies, up to and with its device attributes, which all terminals tell. It blocks
 * for that, and asks nothing unless stdin is a terminal that we have in the foreground.
 */
void tty_ask(const char *questions, struct buffer *replies);
