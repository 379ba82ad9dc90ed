/* `attach --raw`: a session's bytes with no TUI, as under ssh, through a terminal or pipes. */
#pragma once

#include "cli/lookup.h"

/* Returns when the job ends, with its status as the invocation's, or when the user detaches. */
bool raw_attach(struct invocation *invocation, const struct found_job *job, bool read_only,
                struct error *error);
