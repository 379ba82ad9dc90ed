#include "agent/jobs/scarcity.h"

#include <fcntl.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/resource.h>
#include <unistd.h>

#include "agent/jobs/procfs.h"
#include "base/files.h"

enum {
	RESERVED_TASKS = 32,
	COUNTERS_LIMIT = 16 * 1024,
};

/*
 * posix_spawn can set neither for the child, and setting them afterwards would miss the child's own
 * first children. So the agent takes on a job's values while it starts one, and they are inherited.
 */
static struct {
	pthread_mutex_t lock;
	int spawning;
	int score_fd, events_fd, machine_fd;
	char own_score[8];
	struct rlimit own_tasks;
} state = {PTHREAD_MUTEX_INITIALIZER, .score_fd = -1, .events_fd = -1, .machine_fd = -1};

static int open_memory_events(void)
{
	struct buffer groups = {0};
	procfs_read_text(0, "self/cgroup", COUNTERS_LIMIT, &groups);
	const char *line = strstr(buffer_text(&groups), "0::/"), *own = line ? line + 3 : "";
	char *path = xasprintf("/sys/fs/cgroup%.*s/memory.events", (int)strcspn(own, "\n"), own);
	int fd = open(path, O_RDONLY | O_CLOEXEC);
	free(path);
	buffer_finish(&groups);
	return fd;
}

void scarcity_init(void)
{
	state.score_fd = open("/proc/self/oom_score_adj", O_RDWR | O_CLOEXEC);
	if (read(state.score_fd, state.own_score, sizeof(state.own_score) - 1) <= 0)
		state.score_fd = -1;
	state.events_fd = open_memory_events();
	if (state.events_fd < 0)
		state.machine_fd = open("/proc/vmstat", O_RDONLY | O_CLOEXEC);
}

void scarcity_begin_spawn(void)
{
	pthread_mutex_lock(&state.lock);
	if (state.spawning++ == 0) {
		write_all(state.score_fd, span_of("1000"));
		getrlimit(RLIMIT_NPROC, &state.own_tasks);
		struct rlimit lower = state.own_tasks;
		if (lower.rlim_cur != RLIM_INFINITY)
			lower.rlim_cur -= MIN(lower.rlim_cur / 8, RESERVED_TASKS);
		setrlimit(RLIMIT_NPROC, &lower);
	}
	pthread_mutex_unlock(&state.lock);
}

void scarcity_end_spawn(void)
{
	pthread_mutex_lock(&state.lock);
	if (--state.spawning == 0) {
		write_all(state.score_fd, span_of(state.own_score));
		setrlimit(RLIMIT_NPROC, &state.own_tasks);
	}
	pthread_mutex_unlock(&state.lock);
}

uint64_t scarcity_memory_kills(void)
{
	static const char label[] = "\noom_kill ";
	char text[COUNTERS_LIMIT];
	ssize_t length = pread(MAX(state.events_fd, state.machine_fd), text, sizeof(text) - 1, 0);
	text[MAX(length, 0)] = '\0';
	const char *found = strstr(text, label);
	return found ? strtoull(found + strlen(label), NULL, 10) : 0;
}

const char *scarcity_explain_kill(void)
{
	return state.events_fd >= 0
	               ? "dunemux: killed: the sandbox ran out of memory"
	               : "dunemux: killed, probably since the machine ran out of memory";
}
