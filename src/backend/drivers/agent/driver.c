#include "backend/drivers/agent/driver.h"
#include "backend/wire/api_error.h"
#include "backend/wire/links.h"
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
	const json_t *items = json_object_get(reply->json, "sandboxes");
	if (!json_is_array(items)) {
		call_fail_bad_reply(call, "a list of sandboxes");
		return;
	}
	if (call_refuse_long_list(call, json_array_size(items), LISTED_ITEMS_MAX, "sandboxes"))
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

static void create(struct call *call, const struct sandbox_options *options)
{
	if (!call_refuse_options(call, options, 0))
		find(call);
}

static void refuse_to_end(struct call *call)
{
	struct error error;
	error_set(&error, ERROR_UNSUPPORTED,
	          "endpoint \"%s\" is a machine that runs dunemux-agent, and is not ours to stop "
	          "or remove",
	          backend_name(call->backend));
	error_advise(&error, "end its sessions with: dunemux kill");
	call_end(call, &error);
}

static const struct sandbox_operations sandbox_operations = {
	.list = agent_list_sandboxes,
	.find = find,
	.create = create,
	.stop = refuse_to_end,
	.remove = refuse_to_end,
};

const struct driver agent_driver = {
	.kind = "agent",
	.capabilities = AGENT_CAPABILITIES,
	.prepare_link = terminal_link_prepare,
	.sandboxes = &sandbox_operations,
	.jobs = &agent_job_operations,
	.links = &terminal_link_operations,
	.files = &agent_file_operations,
	.inspect = &agent_inspect_operations,
};

/* The agent answers to any id, since Cloudflare's clients make theirs up. Users may not. */
static void reach_only_sandbox(struct call *call, operation *proceed)
{
	if (text_equals(call->sandbox, "default")) {
		proceed(call);
		return;
	}
	struct error error;
	error_set(
		&error, ERROR_NOT_FOUND,
		"there is no sandbox \"%s\" on endpoint \"%s\", which is one machine and cannot make any",
		call->sandbox, backend_name(call->backend));
	call->sandbox = "default";
	error_advise(&error, "use the one that it has: %s", call_operand(call));
	call_end(call, &error);
}

static void find_only_sandbox(struct call *call)
{
	reach_only_sandbox(call, find);
}

static void create_only_sandbox(struct call *call, const struct sandbox_options *options)
{
	if (!call_refuse_options(call, options, 0))
		find_only_sandbox(call);
}

static const struct sandbox_operations bare_sandbox_operations = {
	.list = agent_list_sandboxes,
	.find = find_only_sandbox,
	.create = create_only_sandbox,
	.stop = refuse_to_end,
	.remove = refuse_to_end,
};

const struct driver bare_agent_driver = {
	.kind = "agent",
	.capabilities = AGENT_CAPABILITIES | IS_ONE_SANDBOX,
	.prepare_link = terminal_link_prepare,
	.sandboxes = &bare_sandbox_operations,
	.jobs = &agent_job_operations,
	.links = &terminal_link_operations,
	.files = &agent_file_operations,
	.inspect = &agent_inspect_operations,
	.reach = reach_only_sandbox,
};
