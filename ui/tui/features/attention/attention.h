/* Sessions that need attention: announcing them, and finding the one that has waited longest. */
#pragma once

#include "tui/core/view.h"

/* On screen and on the desktop, within the limits on alerts. A discreet screen keeps quiet. */
void attention_announce(struct app *app, const struct job_ref *job, const char *reason);
/* Or, if `here` is waiting, the next longest. `here` may be NULL. False if none is waiting. */
bool attention_longest_waiting(struct app *app, const struct job_ref *here, struct job_ref *job);
