#include "agent/jobs/descendants.h"

#include <signal.h>
#include <unistd.h>

enum {
	/* /proc rounds start times down to this. */
	CLOCK_TICK_MS = 10,
};

void descendants_finish(struct descendants *processes)
{
	process_list_finish(&processes->members);
}

static bool is_known_member(const struct descendants *processes, const struct process_info *process)
{
	const struct process_info *known = process_list_find(&processes->members, process->pid);
	return (known && known->started_ms == process->started_ms) ||
	       (processes->leader > 0 && process->session == processes->leader) ||
	       (processes->ancestor > 0 && process->parent == processes->ancestor);
}

static bool belongs(const struct descendants *processes, const struct process_list *all,
                    const struct process_info *process)
{
	/* /proc is not read at one instant, so reused pids could make the parents a loop. */
	for (size_t steps = 0; process && steps < all->process_count; steps++) {
		if (is_known_member(processes, process))
			return true;
		process = process_list_find(all, process->parent);
	}
	return false;
}

static void read_all(struct process_list *all)
{
	DIR *proc = opendir("/proc");
	if (!proc)
		return;
	for (struct process_info process; procfs_next(proc, &process);)
		process_list_add_process(all, &process, span_of(""));
	closedir(proc);
	process_list_sort(all);
}

/* One that is older than the leader was only handed the pipe, as a shared ssh connection is. */
static void add_writers(struct descendants *processes, const struct process_list *all)
{
	processes->writer = (struct process_info){0};
	for (size_t i = 0; processes->pipes[0] && i < all->process_count; i++) {
		const struct process_info *process = &all->processes[i];
		if (process->started_ms + CLOCK_TICK_MS < processes->started_ms ||
		    process->pid == getpid() || !procfs_writes_to(process->pid, processes->pipes))
			continue;
		process_list_add_process(&processes->members, process, span_of(""));
		if (!processes->writer.pid) {
			processes->writer = *process;
			processes->writer.command = NULL;
		}
	}
	process_list_sort(&processes->members);
}

size_t descendants_gather(struct descendants *processes)
{
	struct process_list all = {0}, members = {0};
	read_all(&all);
	add_writers(processes, &all);
	for (size_t i = 0; i < all.process_count; i++) {
		if (belongs(processes, &all, &all.processes[i]))
			process_list_add_process(&members, &all.processes[i], span_of(""));
	}
	process_list_finish(&all);
	process_list_finish(&processes->members);
	processes->members = members;
	return members.process_count;
}

void descendants_signal(const struct descendants *processes, int signal)
{
	for (size_t i = 0; i < processes->members.process_count; i++)
		kill(processes->members.processes[i].pid, signal);
	/* Without /proc, the leader's process group is all that can be reached. */
	if (processes->members.process_count == 0 && processes->leader > 0)
		kill(-processes->leader, signal);
}
