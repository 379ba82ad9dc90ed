/* What dunemux-agent does inside a sandbox, whether it is at a URL or behind a local socket. */
#pragma once

#include "backend/driver.h"

extern const struct job_operations agent_job_operations;
extern const struct file_operations agent_file_operations;

struct request;

/* Sends a request about `call->path` whose reply is a listing, and ends the call with that. */
void agent_request_listing(struct call *call, struct request *request, bool nested);
