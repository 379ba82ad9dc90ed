/* What can be asked of a sandbox with no agent running: its recorded jobs, and their records. */
#pragma once

#include "remote/far/routed_request.h"

/* `folder` holds the records. Returns false, with nothing done, if the request is for more. */
bool stopped_sandbox_answer(struct routed_request *request, const char *folder);
