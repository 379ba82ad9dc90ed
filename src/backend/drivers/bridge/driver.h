/* The createTerminal bridge. What it has no route for is remembered here, or done by a helper. */
#pragma once

#include "backend/driver.h"

extern const struct job_operations bridge_job_operations;
extern const struct file_operations bridge_file_operations;

/* `path` as a helper's argument, which no command can take for an option. Freed with the call. */
const char *bridge_path(struct call *call, const char *path);

/* Entries of that table, from trees.c. */
operation bridge_checksum_files, bridge_pack_files, bridge_unpack_files;
