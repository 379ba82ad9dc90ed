/* dunemux-agent at a URL. The drivers of sandboxes that have that agent inside reuse its
 * operations. */
#pragma once

#include "backend/driver.h"
#include "backend/wire/links.h"

enum {
	AGENT_CAPABILITIES = CAN_LIST_CHEAPLY | CAN_RESTORE_SCREEN | CAN_STREAM_PROCESS
};

/* A machine that runs the agent, and is one sandbox. */
extern const struct driver bare_agent_driver;
/* An application that passes requests on to the agents in its containers. */
extern const struct driver agent_driver;

extern const struct job_operations agent_job_operations;
extern const struct file_operations agent_file_operations;
extern const struct inspect_operations agent_inspect_operations;

/* Those members of a `struct driver` that the agent serves. */
#define AGENT_OPERATIONS \
	.jobs = &agent_job_operations, .links = &terminal_link_operations, \
	.files = &agent_file_operations, .inspect = &agent_inspect_operations

operation agent_list_sandboxes;
/* For a call that has a `records_folder`. */
operation agent_list_recorded_jobs, agent_remove_record;
void agent_read_record(struct call *call, bool newest_only);

/* What an endpoint with IS_ONE_SANDBOX calls it. */
#define ONLY_SANDBOX "default"

/* Whether the call is about that one. If not, the call has failed. */
bool agent_require_only_sandbox(struct call *call);
