/* The commands that create a sandbox, and that find the tools for new ones. */
#pragma once

#include "tui/core/run.h"

void creation_new_sandbox(struct command_run *run);
void creation_setup(struct command_run *run);
