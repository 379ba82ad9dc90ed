/* What `stop` and `rm` share: finding the sandboxes, saying what would be lost, and asking. */
#pragma once

#include "cli/invocation.h"
#include "client/manage/manage.h"

extern const struct flag sandbox_ending_flags[];

/* Changes nothing unless every operand matches. One that then fails does not spare the others. */
bool sandbox_ending_run(struct invocation *invocation, enum sandbox_action action,
                        struct error *error);
