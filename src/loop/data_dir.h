/* Where an installation keeps the files that come with the program. */
#pragma once

#include "base/error.h"

/*
 * What is installed as share/dunemux/`installed`, or is `built` in a build tree. It is
 * found from the program's own place, so a prefix can move. A string to free; NULL if it is absent.
 */
char *data_dir_find(const char *installed, const char *built);

/*
 * The path, to free, of the static agent for `cpu`: what `uname -m` prints on the machine that is
 * to run it, which may be any text. NULL with ERROR_NOT_FOUND if there is none for that CPU.
 */
char *data_dir_find_agent(const char *cpu, struct error *error);
