/* The routes about the sandbox as a whole. There is one, and it answers to every id. */
#include <unistd.h>

#include "agent/routes/routes.h"
#include "base/encoding.h"

void route_health(struct call *call)
{
	reply_json(call->exchange, json_pack("{sb}", "ok", true));
}

void route_capabilities(struct call *call)
{
	static const char *const capabilities[] = {"list",  "names", "signal", "stream",
	                                           "exec",  "past",  "census", "activity",
	                                           "ports", "fs",    NULL};
	reply_json(call->exchange,
	           json_pack("{ss ss so}", "server", "dunemux-agent", "version", DUNEMUX_VERSION,
	                     "capabilities", json_string_array(capabilities)));
}

void route_list_sandboxes(struct call *call)
{
	reply_json(call->exchange,
	           json_pack("{s[{ss ss}]}", "sandboxes", "name", "default", "state", "running"));
}

void route_create_sandbox(struct call *call)
{
	char random[16];
	random_hex(random, sizeof(random));
	struct buffer id = {0};
	base32_encode(&id, span_of(random));
	reply_json(call->exchange, json_pack("{ss}", "id", buffer_text(&id)));
	buffer_finish(&id);
}

void route_remove_sandbox(struct call *call)
{
	reply_error(
		call->exchange, 409, "not_removable",
		"This sandbox is the machine that dunemux-agent runs on, and cannot be removed");
}

void route_running(struct call *call)
{
	reply_json(call->exchange, json_pack("{sb}", "running", true));
}

/* The time of a process that has ended is counted by whoever waited for it. */
static uint64_t descendants_cpu_ms(void)
{
	struct process_info self;
	uint64_t total = procfs_read(getpid(), &self) ? self.children_cpu_ms : 0;
	struct family family = {.ancestor = getpid()};
	for (size_t i = family_gather(&family); i-- > 0;)
		total += family.members.processes[i].cpu_ms +
		         family.members.processes[i].children_cpu_ms;
	family_finish(&family);
	return total;
}

void route_activity(struct call *call)
{
	uint64_t bytes = call->agent->traffic + roster_traffic(&call->agent->roster);
	reply_json(call->exchange, json_pack("{sI sI}", "bytes", (json_int_t)bytes, "cpuMs",
	                                     (json_int_t)descendants_cpu_ms()));
}

void route_tunnel(struct call *call)
{
	reply_error(call->exchange, 501, "unsupported", "dunemux-agent makes no public tunnels");
}
