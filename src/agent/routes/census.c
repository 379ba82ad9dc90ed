/* Every process and listening port, gathered a few processes to each turn of the loop. */
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "agent/files/opening.h"
#include "agent/jobs/sockets.h"
#include "agent/routes/routes.h"
#include "proto/proc_text.h"

enum {
	PROCESSES_PER_SLICE = 8,
	UPTIME_LIMIT = 64,
};

struct survey {
	struct exchange *exchange;
	struct server_timer *timer;
	DIR *proc;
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

static void reply(struct survey *survey)
{
	/* Otherwise they belong to the machine around a sandbox that shares its network. */
	if (survey->met_closed_process)
		listening_sockets_add_unclaimed(&survey->sockets, &survey->census);
	struct buffer uptime = {0};
	procfs_read_text(0, "uptime", UPTIME_LIMIT, &uptime);
	survey->census.clock_ms = proc_text_parse_uptime(buffer_text(&uptime));
	buffer_finish(&uptime);
	census_sort(&survey->census);
	reply_json(survey->exchange, census_to_json(&survey->census));
}

static void survey_slice(void *context)
{
	struct survey *survey = context;
	bool is_futile = survey->listeners_only && survey->sockets.count == 0;
	for (int i = 0; i < PROCESSES_PER_SLICE; i++) {
		struct process_info process;
		if (is_futile || !procfs_next(survey->proc, &process)) {
			reply(survey);
			return;
		}
		add_process(survey, &process);
	}
	server_timer_start(survey->timer, 0);
}

static void survey_free(void *context)
{
	struct survey *survey = context;
	server_timer_destroy(survey->timer);
	closedir(survey->proc);
	listening_sockets_finish(&survey->sockets);
	census_finish(&survey->census);
	free(survey);
}

void route_census(struct call *call)
{
	static const struct exchange_callbacks callbacks = {.released = survey_free};
	DIR *proc = opendir("/proc");
	if (!proc) {
		reply_errno(call->exchange, errno, "read", "/proc");
		return;
	}
	struct survey *survey = xmalloc(sizeof(*survey));
	*survey = (struct survey){
		.exchange = call->exchange,
		.timer = server_timer_create(call->agent->server, survey_slice, survey),
		.proc = proc,
		.listeners_only = call_query_flag(call, "listeners", false),
	};
	exchange_hold(call->exchange, &callbacks, survey);
	sockets_find_listening(&survey->sockets);
	server_timer_start(survey->timer, 0);
}
