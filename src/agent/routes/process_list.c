/* Every process and listening port, read from /proc on a thread. */
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "agent/jobs/sockets.h"
#include "agent/routes/routes.h"
#include "proto/proc_text.h"
#include "server/work.h"
#include "tree/file.h"

enum {
	UPTIME_LIMIT = 64,
};

struct process_scan {
	struct exchange *exchange;
	struct server_work *work;
	int failure; /* an error number, or 0 */
	bool listeners_only;
	bool met_closed_process; /* one whose descriptors we may not see */
	struct listening_sockets sockets;
	struct process_list list;
};

static void claim_ports(struct process_scan *scan, int pid)
{
	char path[32];
	snprintf(path, sizeof(path), "/proc/%d/fd", pid);
	DIR *descriptors = opendir(path);
	if (!descriptors) {
		scan->met_closed_process |= errno == EACCES;
		return;
	}
	for (const struct dirent *entry; (entry = readdir(descriptors));) {
		char *target = read_link_at(dirfd(descriptors), entry->d_name);
		scan->met_closed_process |= !target && errno == EACCES;
		int port = target ? listening_sockets_claim(&scan->sockets, target) : 0;
		if (port > 0 && pid != getpid())
			process_list_add_port(&scan->list, (struct port_info){port, pid});
		free(target);
	}
	closedir(descriptors);
}

static void add_process(struct process_scan *scan, const struct process_info *process)
{
	size_t ports_before = scan->list.port_count;
	if (scan->sockets.count > 0 && process->state != 'Z')
		claim_ports(scan, process->pid);
	if (scan->listeners_only && scan->list.port_count == ports_before)
		return;
	struct buffer command = {0};
	procfs_read_text(process->pid, "cmdline", PROCESS_LIST_COMMAND_MAX_LENGTH, &command);
	process_list_add_process(&scan->list, process, buffer_span(&command));
	buffer_finish(&command);
}

static void read_proc(void *state)
{
	struct process_scan *scan = state;
	DIR *proc = opendir("/proc");
	if (!proc) {
		scan->failure = errno;
		return;
	}
	sockets_find_listening(&scan->sockets);
	bool is_futile = scan->listeners_only && scan->sockets.count == 0;
	for (struct process_info process;
	     !is_futile && !server_work_cancelled(scan->work) && procfs_next(proc, &process);)
		add_process(scan, &process);
	closedir(proc);

	/* Otherwise they belong to the machine around a sandbox that shares its network. */
	if (scan->met_closed_process)
		listening_sockets_add_unclaimed(&scan->sockets, &scan->list);
	struct buffer uptime = {0};
	procfs_read_text(0, "uptime", UPTIME_LIMIT, &uptime);
	scan->list.clock_ms = proc_text_parse_uptime(buffer_text(&uptime));
	buffer_finish(&uptime);
	process_list_sort(&scan->list);
}

static void reply(void *state)
{
	struct process_scan *scan = state;
	if (scan->failure)
		reply_errno(scan->exchange, scan->failure, "read", "/proc");
	else
		reply_json(scan->exchange, process_list_to_json(&scan->list));
}

static void scan_free(void *state)
{
	struct process_scan *scan = state;
	listening_sockets_finish(&scan->sockets);
	process_list_finish(&scan->list);
	free(scan);
}

static void on_released(void *context)
{
	server_work_destroy(((struct process_scan *)context)->work);
}

void route_process_list(struct route_call *call)
{
	static const struct exchange_callbacks callbacks = {.released = on_released};
	struct process_scan *scan = xmalloc(sizeof(*scan));
	*scan = (struct process_scan){
		.exchange = call->exchange,
		.work = server_work_create(call->agent->server, "/proc", scan_free, scan),
		.listeners_only = call_query_flag(call, "listeners", false),
	};
	exchange_hold(call->exchange, &callbacks, scan);
	server_work_use_reserve(scan->work);
	server_work_start(scan->work, read_proc, reply);
}
