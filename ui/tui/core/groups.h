/* The groups that make up the table of actions. */
#pragma once

#include "tui/core/run.h"

extern const struct action_group general_actions;
extern const struct action_group pane_actions;
extern const struct action_group arrangement_actions;
extern const struct action_group tab_actions;
extern const struct action_group job_actions;
extern const struct action_group sandbox_actions;
extern const struct action_group snapshot_actions;
extern const struct action_group endpoint_actions;
extern const struct action_group transfer_actions;
extern const struct action_group scrollback_actions;
