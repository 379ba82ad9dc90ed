#include "agent/jobs/family.h"

#include <signal.h>
#include <unistd.h>

enum {
	/* /proc rounds start times down to this. */
	CLOCK_TICK_MS = 10,
};

void family_finish(struct family *family)
{
	census_finish(&family->members);
}

static bool is_known_member(const struct family *family, const struct process_info *process)
{
	const struct process_info *known = census_find(&family->members, process->pid);
	return (known && known->started_ms == process->started_ms) ||
	       (family->leader > 0 && process->session == family->leader) ||
	       (family->ancestor > 0 && process->parent == family->ancestor);
}

static bool belongs(const struct family *family, const struct census *all,
                    const struct process_info *process)
{
	/* /proc is not read at one instant, so reused pids could make the parents a loop. */
	for (size_t steps = 0; process && steps < all->process_count; steps++) {
		if (is_known_member(family, process))
			return true;
		process = census_find(all, process->parent);
	}
	return false;
}

static void read_all(struct census *all)
{
	DIR *proc = opendir("/proc");
	if (!proc)
		return;
	for (struct process_info process; procfs_next(proc, &process);)
		census_add_process(all, &process, span_of(""));
	closedir(proc);
	census_sort(all);
}

/* One that is older than the leader was only handed the pipe, as a shared ssh connection is. */
static void add_writers(struct family *family, const struct census *all)
{
	family->writer = (struct process_info){0};
	for (size_t i = 0; family->pipes[0] && i < all->process_count; i++) {
		const struct process_info *process = &all->processes[i];
		if (process->started_ms + CLOCK_TICK_MS < family->started_ms ||
		    process->pid == getpid() || !procfs_writes_to(process->pid, family->pipes))
			continue;
		census_add_process(&family->members, process, span_of(""));
		if (!family->writer.pid) {
			family->writer = *process;
			family->writer.command = NULL;
		}
	}
	census_sort(&family->members);
}

size_t family_gather(struct family *family)
{
	struct census all = {0}, members = {0};
	read_all(&all);
	add_writers(family, &all);
	for (size_t i = 0; i < all.process_count; i++) {
		if (belongs(family, &all, &all.processes[i]))
			census_add_process(&members, &all.processes[i], span_of(""));
	}
	census_finish(&all);
	census_finish(&family->members);
	family->members = members;
	return members.process_count;
}

void family_signal(const struct family *family, int signal)
{
	for (size_t i = 0; i < family->members.process_count; i++)
		kill(family->members.processes[i].pid, signal);
	/* Without /proc, the leader's process group is all that can be reached. */
	if (family->members.process_count == 0 && family->leader > 0)
		kill(-family->leader, signal);
}
