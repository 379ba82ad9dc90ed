#include "agent/jobs/family.h"

#include <signal.h>

void family_finish(struct family *family)
{
	proc_table_finish(&family->members);
}

static bool is_known_member(const struct family *family, const struct proc_status *process)
{
	const struct proc_status *known = proc_table_find(&family->members, process->pid);
	return (known && known->start_ticks == process->start_ticks) ||
	       (family->leader > 0 && process->session == family->leader) ||
	       (family->ancestor > 0 && process->parent == family->ancestor);
}

static bool belongs(const struct family *family, const struct proc_table *all,
                    const struct proc_status *process)
{
	/* /proc is not read at one instant, so reused pids could make the parents a loop. */
	for (size_t steps = 0; process && steps < all->count; steps++) {
		if (is_known_member(family, process))
			return true;
		process = proc_table_find(all, process->parent);
	}
	return false;
}

size_t family_gather(struct family *family)
{
	struct proc_table all = {0}, members = {0};
	proc_table_read(&all);
	for (size_t i = 0; i < all.count; i++) {
		if (belongs(family, &all, &all.items[i]))
			proc_table_add(&members, &all.items[i]);
	}
	proc_table_finish(&all);
	proc_table_finish(&family->members);
	family->members = members;
	return members.count;
}

void family_signal(const struct family *family, int signal)
{
	for (size_t i = 0; i < family->members.count; i++)
		kill(family->members.items[i].pid, signal);
	/* Without /proc, the leader's process group is all that can be reached. */
	if (family->members.count == 0 && family->leader > 0)
		kill(-family->leader, signal);
}
