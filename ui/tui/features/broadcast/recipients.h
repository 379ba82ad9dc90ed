/* Choosing the sessions of a broadcast, which starts once the user has seen them listed. */
#pragma once

#include "tui/core/run.h"

typedef void recipients_chosen(struct app *app, const struct job_ref *sessions, size_t count);

/* The rest of a command, whose next operands are "shown", or "matching" and a pattern. */
void recipients_choose(struct command_run *run, recipients_chosen *chosen);
