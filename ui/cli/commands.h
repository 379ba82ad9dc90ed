/* The one table of commands. */
#pragma once

#include "cli/command.h"

/* In the order of --help, and ending with NULL. */
extern const struct command *const commands[];

/* What runs when no command is named. Its name is empty. */
extern const struct command command_open;
