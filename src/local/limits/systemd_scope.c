/*
 * Through busctl, and not systemd-run: that would pass its environment on to the sandbox, expand
 * variables in its arguments, and end the start where a default limit is merely not to be had.
 */
#include "local/limits/systemd_scope.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/param.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/digest.h"
#include "base/files.h"
#include "base/paths.h"
#include "local/system/daemon.h"
#include "local/system/programs.h"

#define CGROUPS "/sys/fs/cgroup"
#define SLICE "dunemux.slice"

enum {
	TEXT_LIMIT = 16 * 1024,
	MOVE_TIMEOUT_MS = 10 * 1000,
};

bool systemd_scope_available(void)
{
	if (access("/run/systemd/system", F_OK) != 0 ||
	    access(CGROUPS "/cgroup.controllers", F_OK) != 0)
		return false;
	const char *runtime = getenv("XDG_RUNTIME_DIR");
	char *bus = path_join(runtime ? runtime : "/nonexistent", "bus");
	bool reachable = access(geteuid() == 0 ? "/run/dbus/system_bus_socket" : bus, F_OK) == 0;
	free(bus);
	return reachable;
}

char *systemd_scope_plan(const char *sandbox)
{
	if (!systemd_scope_available())
		return NULL;
	char manager[80] = "", id[9];
	if (geteuid() != 0)
		snprintf(manager, sizeof(manager), "/user.slice/user-%u.slice/user@%u.service",
		         geteuid(), geteuid());
	/* The last run's scope may not be gone yet. */
	random_hex(id, sizeof(id));
	return xasprintf(CGROUPS "%s/" SLICE "/dunemux-%s-%s.scope", manager, sandbox, id);
}

/* The folder of the sandbox's scope that holds it, to free; or NULL. */
static char *find_cgroup(struct process process)
{
	char file[64];
	struct buffer text = {0};
	struct error ignored;
	snprintf(file, sizeof(file), "/proc/%d/cgroup", process.pid);
	file_read(file, TEXT_LIMIT, &text, &ignored);
	const char *path = strstr(buffer_text(&text), "0::/");
	const char *end = path && strstr(path, "/" SLICE "/") ? strstr(path, ".scope") : NULL;
	char *cgroup =
		end ? xasprintf(CGROUPS "%.*s.scope", (int)(end - path - 3), path + 3) : NULL;
	buffer_finish(&text);
	return cgroup;
}

static void add_number(struct strv *properties, const char *name, uint64_t number)
{
	strv_extend(properties, (const char *[]){name, "t", NULL});
	strv_pushf(properties, "%" PRIu64, number);
}

static bool run_logged(const struct strv *argv, int log_fd)
{
	posix_spawn_file_actions_t actions;
	posix_spawn_file_actions_init(&actions);
	if (log_fd >= 0)
		posix_spawn_file_actions_adddup2(&actions, log_fd, STDERR_FILENO);
	else
		posix_spawn_file_actions_addclose(&actions, STDERR_FILENO);
	pid_t pid;
	int status = -1;
	if (posix_spawn(&pid, argv->items[0], &actions, NULL, argv->items, environ) == 0)
		TEMP_FAILURE_RETRY(waitpid(pid, &status, 0));
	posix_spawn_file_actions_destroy(&actions);
	return status == 0;
}

/* `properties` holds three words for each. */
static bool request_scope(const char *unit, const struct strv *properties, pid_t pid, int log_fd)
{
	char *busctl = program_find("busctl");
	struct strv argv = {0};
	strv_extend(&argv, (const char *[]){
				   busctl ? busctl : "/usr/bin/busctl",
				   geteuid() == 0 ? "--system" : "--user", "--quiet",
				   "--timeout=10", "call", "org.freedesktop.systemd1",
				   "/org/freedesktop/systemd1", "org.freedesktop.systemd1.Manager",
				   "StartTransientUnit", "ssa(sv)a(sa(sv))", unit, "fail", NULL});
	strv_pushf(&argv, "%zu", properties->count / 3 + 1);
	strv_extend(&argv, strv_items(properties));
	strv_extend(&argv, (const char *[]){"PIDs", "au", "1", NULL});
	strv_pushf(&argv, "%d", pid);
	strv_push(&argv, "0");
	bool granted = run_logged(&argv, log_fd);
	strv_finish(&argv);
	free(busctl);
	return granted;
}

static bool record_nothing(void *context, struct process process, struct error *error)
{
	return true;
}

/*
 * A user's service manager stops, with all its scopes, once no process is left of any login. So one
 * stays behind in this login, waiting for a lock that lasts as long as the sandbox's log is open.
 */
static void outlast_logout(int log_fd)
{
	char *program = program_find("flock"), path[32];
	snprintf(path, sizeof(path), "/proc/self/fd/%d", log_fd);
	int log_again = open(path, O_RDONLY | O_CLOEXEC);
	if (program && log_again >= 0 && flock(log_fd, LOCK_EX) == 0) {
		struct strv argv = {0}, environment = {0};
		struct error ignored;
		strv_extend(&argv, (const char *[]){program, "--shared", "0", NULL});
		daemon_start(
			&(struct daemon_request){
				&argv, &environment, "/", {{log_again}, 1}, record_nothing},
			&ignored);
		strv_finish(&argv);
	}
	if (log_again >= 0)
		close(log_again);
	free(program);
}

/* systemd answers when it has queued the job, and moves the process a moment later. */
static void await_move(const char *cgroup, struct process launcher)
{
	uint64_t deadline = clock_monotonic_ms() + MOVE_TIMEOUT_MS;
	for (;; poll_pause()) {
		char *found = find_cgroup(launcher);
		bool moved = found && strstr(found, strrchr(cgroup, '/'));
		free(found);
		if (moved || clock_monotonic_ms() > deadline)
			return;
	}
}

void systemd_scope_enter(const char *cgroup, const struct amounts *limits, struct process launcher,
                         int log_fd)
{
	const char *unit = strrchr(cgroup, '/') + 1;
	struct strv properties = {0}, with_policy = {0};
	strv_extend(&properties, (const char *[]){"Slice", "s", SLICE, "CollectMode", "s",
	                                          "inactive-or-failed", NULL});
	add_number(&properties, "MemoryMax", limits->memory);
	add_number(&properties, "MemorySwapMax", 0);
	add_number(&properties, "TasksMax", limits->tasks);
	if (limits->millicpus)
		add_number(&properties, "CPUQuotaPerSecUSec", limits->millicpus * 1000);
	/* Or one process that is killed for memory ends them all. Older systemds know neither. */
	strv_extend(&with_policy, strv_items(&properties));
	strv_extend(&with_policy, (const char *[]){"OOMPolicy", "s", "continue", NULL});
	if (request_scope(unit, &with_policy, launcher.pid, -1) ||
	    request_scope(unit, &properties, launcher.pid, log_fd)) {
		if (geteuid() != 0)
			outlast_logout(log_fd);
		await_move(cgroup, launcher);
	}
	strv_finish(&with_policy);
	strv_finish(&properties);
}

/* The number after `label` in one of a cgroup's files. 0 for "max", and if there is none. */
static uint64_t read_number(const char *cgroup, const char *file, const char *label)
{
	char *path = path_join(cgroup, file);
	struct buffer text = {0};
	struct error ignored;
	file_read(path, TEXT_LIMIT, &text, &ignored);
	const char *found = strstr(buffer_text(&text), label);
	uint64_t number = found ? strtoull(found + strlen(label), NULL, 10) : 0;
	buffer_finish(&text);
	free(path);
	return number;
}

struct amounts systemd_scope_limits(struct process process)
{
	char *cgroup = find_cgroup(process);
	if (!cgroup)
		return (struct amounts){0};
	uint64_t period = read_number(cgroup, "cpu.max", " ");
	struct amounts limits = {
		.memory = read_number(cgroup, "memory.max", ""),
		.millicpus = period ? read_number(cgroup, "cpu.max", "") * 1000 / period : 0,
		.tasks = read_number(cgroup, "pids.max", ""),
	};
	free(cgroup);
	return limits;
}

bool systemd_scope_usage(struct process process, struct amounts *usage, uint64_t *memory_kills)
{
	char *cgroup = find_cgroup(process);
	if (!cgroup)
		return false;
	/* The kernel drops cached files before it kills anything. */
	uint64_t all = read_number(cgroup, "memory.current", "");
	uint64_t cached = read_number(cgroup, "memory.stat", "\ninactive_file ");
	*usage = (struct amounts){all - MIN(all, cached), 0,
	                          read_number(cgroup, "pids.current", "")};
	*memory_kills = read_number(cgroup, "memory.events", "\noom_kill ");
	free(cgroup);
	return all > 0;
}
