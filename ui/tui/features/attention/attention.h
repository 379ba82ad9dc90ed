/* Sessions that need attention: announcing them, and finding the one that has waited longest. */
#pragma once

#include "client/attention/attention.h"
#include "tui/core/view.h"

/* On screen and, unless another client has, on the desktop. A discreet screen keeps quiet. */
void attention_announce(struct app *app, const struct job_ref *job,
                        const struct attention *attention);
/* Or, if `here` is waiting, the next longest. `here` may be NULL. False if none is waiting. */
bool attention_longest_waiting(struct app *app, const struct job_ref *here, struct job_ref *job);
