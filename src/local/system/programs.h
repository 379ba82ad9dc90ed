/* Where the programs that make up a sandbox are. The caller frees each path. */
#pragma once

#include "base/error.h"

/* The full path of a program in PATH, or NULL. */
char *program_find(const char *name);

/* From DUNEMUX_AGENT; else beside this program, in its build tree, in the prefix, or in PATH. */
char *program_find_agent(struct error *error);
