#include "backend/drivers/agent/driver.h"
#include "backend/drivers/remote/driver.h"
#include "base/text.h"

static const struct sandbox only_sandbox = {ONLY_SANDBOX, SANDBOX_RUNNING};

static void connect_machine(struct call *call, operation *proceed)
{
	struct remote_route route = {remote_endpoint_of(call->backend)->machine, MACHINE_SANDBOX,
	                             .installs = true};
	remote_connect(call, route, proceed);
}

static void reach(struct call *call, operation *proceed)
{
	if (text_equals(call->sandbox, MACHINE_SANDBOX) || agent_require_only_sandbox(call))
		connect_machine(call, proceed);
}

static void return_list(struct call *call)
{
	call_return_sandboxes(call, &only_sandbox, 1);
}

static void list(struct call *call)
{
	connect_machine(call, return_list);
}

static void return_sandbox(struct call *call)
{
	call_return_sandbox(call, &only_sandbox);
}

static void find(struct call *call)
{
	reach(call, return_sandbox);
}

static const struct sandbox_operations sandbox_operations = {.list = list, .find = find};

const struct driver command_driver = {
	.kind = "command",
	.capabilities = AGENT_CAPABILITIES | IS_ONE_SANDBOX | HAS_MACHINE,
	.init = remote_init,
	.probe = remote_probe_machine,
	.sandboxes = &sandbox_operations,
	AGENT_OPERATIONS,
	.reach = reach,
};
