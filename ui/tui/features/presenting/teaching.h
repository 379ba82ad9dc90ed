/* For an audience: sharing by link, presenter mode, showing keys, and broadcasting them. */
#pragma once

#include "tui/core/run.h"

extern const struct action_group teaching_actions;
