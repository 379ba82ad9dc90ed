/* The one table of commands. */
#pragma once

#include "command/command.h"

/* In the order of --help, and ending with NULL. */
extern const struct command *const commands[];
/* The heading that --help puts before this command, or NULL. */
const char *commands_heading(const struct command *command);

/* What runs when no command is named. Its name is empty. */
extern const struct command command_default;
