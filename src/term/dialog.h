/* Recognises a prompt by its shape: choices at the bottom of the screen, under what is asked. */
#pragma once

#include "term/terminal.h"

/*
 * Whether the screen ends in a menu or a row of buttons. If so, `question` gets what it asks, with
 * the command that it is about if it shows one, safe to print.
 */
bool dialog_find(const struct terminal *terminal, char question[JOB_ALERT_SIZE]);
