/* dunemux-agent at a URL. The drivers of sandboxes that have that agent inside reuse its
 * operations. */
#pragma once

#include "backend/driver.h"

enum {
	AGENT_CAPABILITIES =
		CAN_LIST_SANDBOXES | CAN_LIST_CHEAPLY | CAN_RESTORE_SCREEN | CAN_STREAM_PROCESS
};

/* A machine that runs the agent, and is one sandbox. */
extern const struct driver bare_agent_driver;
/* An application that passes requests on to the agents in its containers. */
extern const struct driver agent_driver;

extern const struct job_operations agent_job_operations;
extern const struct file_operations agent_file_operations;
extern const struct inspect_operations agent_inspect_operations;

operation agent_list_sandboxes;
void agent_take_census(struct call *call, enum census_extent extent);
void agent_connect_port(struct call *call, int port, int fd);
