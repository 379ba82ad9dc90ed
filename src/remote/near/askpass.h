/* This program as ssh's SSH_ASKPASS: it passes a prompt to a connector, and prints the answer. */
#pragma once

#include <stdbool.h>

/* Whether `program`, our argv[0], is the link that a connector gave ssh. */
bool askpass_is(const char *program);
/* Returns whether there was an answer. */
bool askpass_run(const char *program, const char *text);
