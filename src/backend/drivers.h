/* The kinds of endpoint. Each keeps a `struct endpoint` as its backend's state. */
#pragma once

#include "backend/driver.h"

enum {
	AGENT_CAPABILITIES = CAN_LIST_SANDBOXES | CAN_LIST_CHEAPLY | CAN_RESTORE_SCREEN |
	                     CAN_STREAM_PROCESS | CAN_FORWARD_PORTS | CAN_REPLAY_PAST,
	LOCAL_CAPABILITIES = AGENT_CAPABILITIES | CAN_STOP_SANDBOX | CAN_REMOVE_SANDBOX |
	                     CAN_KEEP_FILES | CAN_SNAPSHOT | CAN_CONFIGURE_SANDBOX |
	                     CAN_CHOOSE_INTERNET,
	WORKER_CAPABILITIES = AGENT_CAPABILITIES | CAN_STOP_SANDBOX | CAN_REMOVE_SANDBOX |
	                      CAN_KEEP_FILES | CAN_SNAPSHOT | CAN_ISSUE_TOKENS |
	                      CAN_CHOOSE_INTERNET | WAKEFUL_WHILE_BUSY,
	BRIDGE_CAPABILITIES = CAN_STOP_SANDBOX | CAN_REMOVE_SANDBOX | WAKEFUL_FOR_JOBS,
	APPLICATION_CAPABILITIES = CAN_LIST_SANDBOXES | WAKEFUL_FOR_JOBS,
	STABLE_CAPABILITIES = CAN_STOP_SANDBOX | CAN_REMOVE_SANDBOX | WAKEFUL_FOR_CLIENTS,
};

extern const struct driver local_driver;
extern const struct driver agent_driver;
extern const struct driver worker_driver;
extern const struct driver bridge_driver;
extern const struct driver listing_bridge_driver; /* an application that tells its sandboxes */
extern const struct driver bridge_0_12_driver;
