/* Signalling, renaming and ending sessions and processes. */
#pragma once

#include "tui/core/run.h"

/* The rest of a command whose next operand is a signal. With a `pid` of 0, it is for the subject.
 */
void signal_send(struct command_run *run, int pid, const char *whom);
