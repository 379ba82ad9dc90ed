/* Every process and listening port, read from /proc on a thread. */
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "agent/files/opening.h"
#include "agent/jobs/sockets.h"
#include "agent/routes/routes.h"
#include "proto/proc_text.h"
#include "server/work.h"

enum {
	UPTIME_LIMIT = 64,
};

struct survey {
	struct exchange *exchange;
	struct server_work *work;
	int failure; /* an error number, or 0 */
	bool listeners_only;
	bool met_closed_process; /* one whose descriptors we may not see */
	struct listening_sockets sockets;
	struct census census;
};

static void claim_ports(struct survey *survey, int pid)
{
	char path[32];
	snprintf(path, sizeof(path), "/proc/%d/fd", pid);
	DIR *descriptors = opendir(path);
	if (!descriptors) {
		survey->met_closed_process |= errno == EACCES;
		return;
	}
	for (const struct dirent *entry; (entry = readdir(descriptors));) {
		char *target = read_link_at(dirfd(descriptors), entry->d_name);
		survey->met_closed_process |= !target && errno == EACCES;
		int port = target ? listening_sockets_claim(&survey->sockets, target) : 0;
		if (port > 0 && pid != getpid())
			census_add_port(&survey->census, (struct port_info){port, pid});
		free(target);
	}
	closedir(descriptors);
}

static void add_process(struct survey *survey, const struct process_info *process)
{
	size_t ports_before = survey->census.port_count;
	if (survey->sockets.count > 0 && process->state != 'Z')
		claim_ports(survey, process->pid);
	if (survey->listeners_only && survey->census.port_count == ports_before)
		return;
	struct buffer command = {0};
	procfs_read_text(process->pid, "cmdline", CENSUS_COMMAND_MAX_LENGTH, &command);
	census_add_process(&survey->census, process, buffer_span(&command));
	buffer_finish(&command);
}

static void read_proc(void *state)
{
	struct survey *survey = state;
	DIR *proc = opendir("/proc");
	if (!proc) {
		survey->failure = errno;
		return;
	}
	sockets_find_listening(&survey->sockets);
	bool is_futile = survey->listeners_only && survey->sockets.count == 0;
	for (struct process_info process;
	     !is_futile && !server_work_cancelled(survey->work) && procfs_next(proc, &process);)
		add_process(survey, &process);
	closedir(proc);

	/* Otherwise they belong to the machine around a sandbox that shares its network. */
	if (survey->met_closed_process)
		listening_sockets_add_unclaimed(&survey->sockets, &survey->census);
	struct buffer uptime = {0};
	procfs_read_text(0, "uptime", UPTIME_LIMIT, &uptime);
	survey->census.clock_ms = proc_text_parse_uptime(buffer_text(&uptime));
	buffer_finish(&uptime);
	census_sort(&survey->census);
}

static void reply(void *state)
{
	struct survey *survey = state;
	if (survey->failure)
		reply_errno(survey->exchange, survey->failure, "read", "/proc");
	else
		reply_json(survey->exchange, census_to_json(&survey->census));
}

static void survey_free(void *state)
{
	struct survey *survey = state;
	listening_sockets_finish(&survey->sockets);
	census_finish(&survey->census);
	free(survey);
}

static void on_released(void *context)
{
	server_work_destroy(((struct survey *)context)->work);
}

void route_census(struct call *call)
{
	static const struct exchange_callbacks callbacks = {.released = on_released};
	struct survey *survey = xmalloc(sizeof(*survey));
	*survey = (struct survey){
		.exchange = call->exchange,
		.work = server_work_create(call->agent->server, "/proc", survey_free, survey),
		.listeners_only = call_query_flag(call, "listeners", false),
	};
	exchange_hold(call->exchange, &callbacks, survey);
	server_work_use_reserve(survey->work);
	server_work_start(survey->work, read_proc, reply);
}
