#include "backend/drivers/agent/driver.h"
#include "backend/wire/api_error.h"
#include "backend/wire/sandbox_api.h"
#include "base/text.h"

static enum sandbox_state state_named(const char *name)
{
	if (text_equals(name, "running"))
		return SANDBOX_RUNNING;
	return text_equals(name, "stopped") ? SANDBOX_STOPPED : SANDBOX_UNKNOWN;
}

static void on_listed(struct call *call, const struct reply *reply)
{
	const json_t *items = api_list_of(call, reply->json, "sandboxes");
	if (!items)
		return;
	struct sandbox *sandboxes =
		scope_alloc(call->scope, json_array_size(items) * sizeof(*sandboxes));
	size_t count = 0;
	for (size_t i = 0; i < json_array_size(items); i++) {
		const json_t *item = json_array_get(items, i);
		const char *name = json_get_string(item, "name");
		struct error ignored;
		if (name && sandbox_name_check(name, &ignored))
			sandboxes[count++] =
				(struct sandbox){name, state_named(json_get_string(item, "state"))};
	}
	sandboxes_sort(sandboxes, count);
	call_return_sandboxes(call, sandboxes, count);
}

void agent_list_sandboxes(struct call *call)
{
	request_send(call, &(struct request){.route = "/sandboxes"}, on_listed);
}

static void return_if_running(struct call *call, bool running)
{
	if (running)
		call_return_sandbox(call, &(struct sandbox){call->sandbox, SANDBOX_RUNNING});
	else
		api_end_no_sandbox(call);
}

static void find(struct call *call)
{
	api_ask_running(call, return_if_running);
}

static const struct sandbox_operations sandbox_operations = {.list = agent_list_sandboxes,
                                                             .find = find};

const struct driver agent_driver = {
	.kind = "agent",
	.capabilities = AGENT_CAPABILITIES,
	.prepare_link = terminal_link_prepare,
	.sandboxes = &sandbox_operations,
	AGENT_OPERATIONS,
};

bool agent_require_only_sandbox(struct call *call)
{
	if (text_equals(call->sandbox, ONLY_SANDBOX))
		return true;
	const char *asked = call->sandbox;
	call->sandbox = ONLY_SANDBOX;
	call_fail_advising(call, ERROR_NOT_FOUND,
	                   route_format(call, "use the one that it has: %s", call_operand(call)),
	                   "there is no sandbox \"%s\" on endpoint \"%s\", which is one machine",
	                   asked, backend_name(call->backend));
	return false;
}

/* The agent answers to any id, since Cloudflare's clients make theirs up. Users may not. */
static void reach_only_sandbox(struct call *call, operation *proceed)
{
	if (agent_require_only_sandbox(call))
		proceed(call);
}

static void find_only_sandbox(struct call *call)
{
	reach_only_sandbox(call, find);
}

static const struct sandbox_operations bare_sandbox_operations = {.list = agent_list_sandboxes,
                                                                  .find = find_only_sandbox};

const struct driver bare_agent_driver = {
	.kind = "agent",
	.capabilities = AGENT_CAPABILITIES | IS_ONE_SANDBOX,
	.prepare_link = terminal_link_prepare,
	.sandboxes = &bare_sandbox_operations,
	AGENT_OPERATIONS,
	.reach = reach_only_sandbox,
};
