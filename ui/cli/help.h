/* --help, written from the table of commands. */
#pragma once

#include "cli/arguments.h"

/* For the command or group that `arguments` names, or else for the whole program. */
void help_print(const struct arguments *arguments);
