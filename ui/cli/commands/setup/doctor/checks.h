/* The checks of `doctor`. None changes anything, or starts a container. */
#pragma once

#include "cli/commands/setup/doctor/findings.h"
#include "cli/outcome.h"

void check_terminal(struct findings *findings);
/* Finds nothing outside tmux. */
void check_tmux(struct findings *findings, struct invocation *invocation);
void check_local_sandboxes(struct findings *findings, struct invocation *invocation);
void check_endpoints(struct findings *findings, struct invocation *invocation);
