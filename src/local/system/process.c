#include "local/system/process.h"

#include <dirent.h>
#include <glob.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/files.h"
#include "base/units.h"

enum {
	GRACE_MS = 2000,
	KILL_TIMEOUT_MS = 20 * 1000,
	NAP_NANOSECONDS = 2 * 1000 * 1000,
	PROC_FILE_LIMIT = 2 * 1024 * 1024,
	/* Fields of /proc/PID/stat, counted from the one after the name. */
	FIELD_PARENT = 1,
	FIELD_THREADS = 17,
	FIELD_STARTED = 19,
	FIELD_RESIDENT_PAGES = 21,
};

struct process_node {
	struct process process;
	pid_t parent;
	uint64_t threads, pages;
};

struct found_processes {
	struct process_node *members;
	size_t count, capacity;
};

static bool read_proc_file(pid_t pid, const char *name, struct buffer *out)
{
	char path[64];
	struct error ignored;
	snprintf(path, sizeof(path), "/proc/%d/%s", pid, name);
	return file_read(path, PROC_FILE_LIMIT, out, &ignored);
}

static uint64_t field_of(const char *fields, int index)
{
	for (; index > 0 && fields; index--)
		fields = strchr(fields + 1, ' ');
	return fields ? strtoull(fields, NULL, 10) : 0;
}

static struct process_node look_up(pid_t pid)
{
	struct process_node member = {0};
	struct buffer status = {0};
	/* The name may hold anything, brackets included. */
	const char *name_end =
		read_proc_file(pid, "stat", &status) ? strrchr(buffer_text(&status), ')') : NULL;
	if (name_end && name_end[1] == ' ') {
		const char *fields = name_end + 2;
		/* A process whose first thread has ended shows as a zombie while others run. */
		bool ended =
			(*fields == 'Z' || *fields == 'X') && field_of(fields, FIELD_THREADS) <= 1;
		if (!ended)
			member = (struct process_node){{pid, field_of(fields, FIELD_STARTED)},
			                               (pid_t)field_of(fields, FIELD_PARENT),
			                               field_of(fields, FIELD_THREADS),
			                               field_of(fields, FIELD_RESIDENT_PAGES)};
	}
	buffer_finish(&status);
	return member;
}

struct process process_identify(pid_t pid)
{
	return look_up(pid).process;
}

bool process_alive(struct process process)
{
	if (process.pid <= 0)
		return false;
	struct process now = process_identify(process.pid);
	return now.pid == process.pid && now.started == process.started;
}

bool process_works_in(struct process process, const char *path)
{
	char link[64];
	snprintf(link, sizeof(link), "/proc/%d/cwd", process.pid);
	struct stat current, named;
	return stat(link, &current) == 0 && stat(path, &named) == 0 &&
	       current.st_dev == named.st_dev && current.st_ino == named.st_ino;
}

static void send_signal(struct process process, int number)
{
	if (process_alive(process))
		kill(process.pid, number);
}

static bool is_marked(pid_t pid, const char *mark)
{
	struct buffer environment = {0};
	bool marked = read_proc_file(pid, "environ", &environment) &&
	              memmem(buffer_text(&environment), environment.length, mark, strlen(mark) + 1);
	buffer_finish(&environment);
	return marked;
}

static void add_member(struct found_processes *set, struct process_node member)
{
	if (!member.process.pid)
		return;
	set->members = xgrow(set->members, &set->capacity, set->count + 1, sizeof(member));
	set->members[set->count++] = member;
}

/* Returns how many are listed, zombies included; or -1 if the kernel keeps no such lists. */
static int add_children(struct found_processes *set, pid_t parent)
{
	char pattern[64];
	snprintf(pattern, sizeof(pattern), "/proc/%d/task/*/children", parent);
	glob_t threads = {0};
	int listed = glob(pattern, GLOB_NOSORT, NULL, &threads) == 0 ? 0 : -1;
	struct buffer ids = {0};
	struct error ignored;
	for (size_t i = 0; i < threads.gl_pathc; i++)
		file_read(threads.gl_pathv[i], PROC_FILE_LIMIT, &ids, &ignored);
	char *rest = (char *)buffer_text(&ids);
	for (pid_t pid; (pid = (pid_t)strtol(rest, &rest, 10)) > 0; listed++) {
		struct process_node child = look_up(pid);
		if (child.parent == parent)
			add_member(set, child);
	}
	buffer_finish(&ids);
	globfree(&threads);
	return listed;
}

/*
 * Costs nothing for the machine's other processes. A child that ends during the search hands its
 * own to the leader, so finding none counts only if the leader's list has stayed the same.
 */
static bool find_descendants(struct process leader, struct found_processes *set)
{
	int listed = process_alive(leader) ? add_children(set, leader.pid) : -1;
	if (listed < 0 || (set->count == 0 && add_children(set, leader.pid) != listed))
		return false;
	for (size_t i = 0; i < set->count; i++)
		add_children(set, set->members[i].process.pid);
	return true;
}

static struct found_processes list_younger_than(struct process leader)
{
	struct found_processes all = {0};
	DIR *proc = opendir("/proc");
	for (const struct dirent *entry; proc && (entry = readdir(proc));) {
		uint64_t pid;
		if (!parse_number(span_of(entry->d_name), INT32_MAX, &pid))
			continue;
		struct process_node member = look_up((pid_t)pid);
		if (member.process.started >= leader.started)
			add_member(&all, member);
	}
	if (proc)
		closedir(proc);
	return all;
}

static void move_to(struct found_processes *all, size_t from, size_t to)
{
	struct process_node moved = all->members[from];
	all->members[from] = all->members[to];
	all->members[to] = moved;
}

/* Those found move to the front of the list, where their own children are then looked for. */
static struct found_processes find_tree(struct process leader, const char *mark)
{
	struct found_processes all = {0};
	if (find_descendants(leader, &all) || (!mark && !process_alive(leader)))
		return all;
	free(all.members);
	all = list_younger_than(leader);
	size_t found = 0;
	for (size_t i = 0; i < all.count; i++) {
		struct process process = all.members[i].process;
		if ((process.pid == leader.pid && process.started == leader.started) ||
		    (mark && is_marked(process.pid, mark)))
			move_to(&all, i, found++);
	}
	for (size_t parent = 0; parent < found; parent++)
		for (size_t i = found; i < all.count; i++)
			if (all.members[i].parent == all.members[parent].process.pid)
				move_to(&all, i, found++);
	all.count = found;
	return all;
}

void process_measure_tree(struct process leader, uint64_t *tasks, uint64_t *memory)
{
	struct found_processes set = find_tree(leader, NULL);
	if (set.count == 0 || set.members[0].process.pid != leader.pid)
		add_member(&set, look_up(leader.pid));
	for (size_t i = 0; i < set.count; i++) {
		*tasks += set.members[i].threads;
		*memory += set.members[i].pages * (uint64_t)sysconf(_SC_PAGESIZE);
	}
	free(set.members);
}

/* Returns how many there were, apart from the leader and ourselves. The signals end with 0. */
static size_t signal_descendants(struct process leader, const char *mark, const int *signals)
{
	struct found_processes set = find_tree(leader, mark);
	size_t count = 0;
	/* We were run from inside, and must outlast our own terminal to finish. */
	for (size_t i = 0; i < set.count; i++)
		if (set.members[i].process.pid == getpid())
			signal(SIGHUP, SIG_IGN);
	for (size_t i = 0; i < set.count; i++) {
		struct process process = set.members[i].process;
		if (process.pid == leader.pid || process.pid == getpid())
			continue;
		count++;
		for (const int *number = signals; *number; number++)
			send_signal(process, *number);
	}
	free(set.members);
	return count;
}

static bool await_descendants(struct process leader, const char *mark, int number, uint64_t wait_ms)
{
	uint64_t deadline = clock_monotonic_ms() + wait_ms;
	while (signal_descendants(leader, mark, (int[]){number, 0}) > 0) {
		if (clock_monotonic_ms() > deadline)
			return false;
		poll_pause();
	}
	return true;
}

bool process_end_tree(struct process leader, const char *mark)
{
	if (!process_alive(leader) && !mark)
		return true;
	/* A stopped leader starts nothing new, but still inherits orphans: none gets away. */
	send_signal(leader, SIGSTOP);
	signal_descendants(leader, mark, (int[]){SIGHUP, SIGTERM, SIGCONT, 0});
	bool ended = await_descendants(leader, mark, 0, GRACE_MS) ||
	             await_descendants(leader, mark, SIGKILL, KILL_TIMEOUT_MS);

	send_signal(leader, SIGKILL);
	uint64_t deadline = clock_monotonic_ms() + KILL_TIMEOUT_MS;
	while (process_alive(leader) && clock_monotonic_ms() < deadline)
		poll_pause();
	return ended && !process_alive(leader);
}

void poll_pause(void)
{
	nanosleep(&(struct timespec){.tv_nsec = NAP_NANOSECONDS}, NULL);
}
