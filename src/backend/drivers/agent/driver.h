/* What dunemux-agent does inside a sandbox, whether it is at a URL or behind a local socket. */
#pragma once

#include "backend/driver.h"

/* By the `list` capability. */
operation agent_list_sandboxes;

extern const struct snapshot_operations local_snapshot_operations;
extern const struct job_operations agent_job_operations;
extern const struct file_operations agent_file_operations;
