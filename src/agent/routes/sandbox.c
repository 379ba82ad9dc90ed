/* The routes about the sandbox as a whole. There is one, and it answers to every id. */
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

#include "agent/routes/routes.h"
#include "base/digest.h"
#include "base/encoding.h"
#include "base/version.h"
#include "server/work.h"

enum {
	IO_TEXT_LIMIT = 128,
};

void route_health(struct route_call *call)
{
	reply_json(call->exchange, json_pack("{sb}", "ok", true));
}

void route_capabilities(struct route_call *call)
{
	static const char *const capabilities[] = {"list",  "names", "signal", "stream",
	                                           "exec",  "past",  "census", "activity",
	                                           "ports", "fs",    NULL};
	reply_json(call->exchange,
	           json_pack("{ss ss so}", "server", "dunemux-agent", "version", DUNEMUX_VERSION,
	                     "capabilities", json_string_array(capabilities)));
}

void route_list_sandboxes(struct route_call *call)
{
	reply_json(call->exchange,
	           json_pack("{s[{ss ss}]}", "sandboxes", "name", "default", "state", "running"));
}

void route_create_sandbox(struct route_call *call)
{
	char random[16];
	random_hex(random, sizeof(random));
	struct buffer id = {0};
	base32_encode(&id, span_of(random));
	reply_json(call->exchange, json_pack("{ss}", "id", buffer_text(&id)));
	buffer_finish(&id);
}

void route_remove_sandbox(struct route_call *call)
{
	reply_error(
		call->exchange, 409, "not_removable",
		"This sandbox is the machine that dunemux-agent runs on, and cannot be removed");
}

void route_running(struct route_call *call)
{
	reply_json(call->exchange, json_pack("{sb}", "running", true));
}

/* The bytes that a process, and those that it has waited for, passed to write() and the like. */
static uint64_t read_written(int pid)
{
	static const char label[] = "wchar:";
	struct buffer text = {0};
	procfs_read_text(pid, "io", IO_TEXT_LIMIT, &text);
	const char *line = strstr(buffer_text(&text), label);
	uint64_t written = line ? strtoull(line + strlen(label), NULL, 10) : 0;
	buffer_finish(&text);
	return written;
}

struct descendants_usage {
	uint64_t cpu_ms;
	uint64_t changes;
};

/* What a process has used is added, once it has ended, to the figures of whoever waited for it. */
static struct descendants_usage measure_descendants(void)
{
	/* Our own children's writes cannot be told from ours, but each that ends adds page faults.
	 */
	struct rusage ended = {0};
	getrusage(RUSAGE_CHILDREN, &ended);
	struct process_info self;
	struct descendants_usage total = {
		.cpu_ms = procfs_read(getpid(), &self) ? self.children_cpu_ms : 0,
		.changes = (uint64_t)ended.ru_minflt,
	};
	struct descendants processes = {.ancestor = getpid()};
	for (size_t i = descendants_gather(&processes); i-- > 0;) {
		const struct process_info *process = &processes.members.processes[i];
		total.cpu_ms += process->cpu_ms + process->children_cpu_ms;
		total.changes += read_written(process->pid);
	}
	descendants_finish(&processes);
	return total;
}

struct activity_reply {
	struct agent *agent;
	struct exchange *exchange;
	struct server_work *work;
	struct descendants_usage usage;
};

static void measure(void *state)
{
	((struct activity_reply *)state)->usage = measure_descendants();
}

static void send_activity(void *state)
{
	struct activity_reply *reply = state;
	uint64_t bytes = reply->agent->traffic + job_table_traffic(&reply->agent->jobs);
	struct descendants_usage usage = reply->usage;
	reply_json(reply->exchange,
	           json_pack("{sI sI sI sb}", "bytes", (json_int_t)bytes, "cpuMs",
	                     (json_int_t)usage.cpu_ms, "changes", (json_int_t)usage.changes,
	                     "terminating", reply->agent->had_sigterm));
}

static void on_released(void *context)
{
	server_work_destroy(((struct activity_reply *)context)->work);
}

void route_activity(struct route_call *call)
{
	static const struct exchange_callbacks callbacks = {.released = on_released};
	struct activity_reply *reply = xmalloc(sizeof(*reply));
	*reply = (struct activity_reply){
		call->agent, call->exchange,
		server_work_create(call->agent->server, "activity", free, reply)};
	exchange_hold(call->exchange, &callbacks, reply);
	server_work_use_reserve(reply->work);
	server_work_start(reply->work, measure, send_activity);
}

void route_tunnel(struct route_call *call)
{
	reply_error(call->exchange, 501, "unsupported", "dunemux-agent makes no public tunnels");
}
