#include "local/limits/limits.h"

#include <string.h>
#include <sys/param.h>
#include <sys/resource.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "local/limits/systemd_scope.h"

struct amounts limits_wanted(const struct sandbox_settings *settings)
{
	uint64_t machine = (uint64_t)sysconf(_SC_PHYS_PAGES) * (uint64_t)sysconf(_SC_PAGESIZE);
	return (struct amounts){settings->memory ? settings->memory : machine / 2,
	                        settings->millicpus,
	                        settings->tasks ? settings->tasks : DEFAULT_TASKS};
}

/* Since Linux 5.14, RLIMIT_NPROC counts the tasks of one user namespace. It never binds root. */
static bool can_count_tasks(const struct sandbox_settings *settings)
{
	struct utsname system;
	return !settings->no_isolation && getuid() != 0 && uname(&system) == 0 &&
	       strverscmp(system.release, "5.14") >= 0;
}

static struct amounts in_force(const struct sandbox_settings *settings, struct process agent)
{
	struct amounts limits = systemd_scope_limits(agent);
	struct rlimit tasks;
	if (!limits.tasks && can_count_tasks(settings) &&
	    prlimit(agent.pid, RLIMIT_NPROC, NULL, &tasks) == 0 && tasks.rlim_max != RLIM_INFINITY)
		limits.tasks = tasks.rlim_max;
	return limits;
}

static bool require(const struct sandbox_settings *settings, struct amounts held,
                    const char *reason, struct error *error)
{
	const char *name = settings->memory && !held.memory         ? "memory"
	                   : settings->millicpus && !held.millicpus ? "cpus"
	                   : settings->tasks && !held.tasks         ? "pids"
	                                                            : NULL;
	if (!name)
		return true;
	error_set(error, ERROR_SYSTEM, "--%s cannot be enforced here: %s", name, reason);
	return error_advise(
		error, "leave it out, or take it back with: dunemux set NAME --unset %s", name);
}

bool limits_check(const struct sandbox_settings *settings, struct error *error)
{
	return !(settings->memory || settings->millicpus || settings->tasks) ||
	       systemd_scope_available() ||
	       require(settings, (struct amounts){.tasks = can_count_tasks(settings)},
	               "that takes cgroup v2 and a systemd session", error);
}

bool limits_lack_means(const struct setting *setting)
{
	struct sandbox_settings alone = {.memory = setting == setting_named("memory"),
	                                 .millicpus = setting == setting_named("cpus"),
	                                 .tasks = setting == setting_named("pids")};
	struct error ignored;
	return !limits_check(&alone, &ignored);
}

bool limits_complete(const struct sandbox_settings *settings, struct process agent,
                     struct error *error)
{
	/*
	 * Only now: a limit that was set before the user namespace was made would count all of the
	 * user's processes. In a scope too, since by this the agent keeps some tasks for itself.
	 */
	struct rlimit tasks;
	if (can_count_tasks(settings) && prlimit(agent.pid, RLIMIT_NPROC, NULL, &tasks) == 0) {
		tasks.rlim_cur = tasks.rlim_max =
			MIN(tasks.rlim_max, limits_wanted(settings).tasks);
		prlimit(agent.pid, RLIMIT_NPROC, &tasks, NULL);
	}
	return require(settings, in_force(settings, agent),
	               "systemd gave the sandbox no cgroup with that controller", error);
}

/* It takes over `limit` and `used`, which may be NULL. */
static json_t *describe(bool enforced, json_t *limit, json_t *used)
{
	if (!enforced)
		json_decref(limit);
	return json_pack("{sb so* so*}", "enforced", enforced, "limit", enforced ? limit : NULL,
	                 "used", used);
}

json_t *limits_report(const struct sandbox_settings *settings, struct process agent)
{
	struct amounts limits = in_force(settings, agent), used = {0};
	uint64_t kills = 0;
	bool has_scope = systemd_scope_usage(agent, &used, &kills);
	if (!has_scope)
		process_measure_tree(agent, &used.tasks, &used.memory);
	json_t *memory = describe(limits.memory, json_integer((json_int_t)limits.memory),
	                          json_integer((json_int_t)used.memory));
	if (has_scope)
		json_object_set_new(memory, "kills", json_integer((json_int_t)kills));
	return json_pack(
		"{so so so}", "memory", memory, "cpus",
		describe(limits.millicpus, json_real((double)limits.millicpus / 1000), NULL),
		"pids",
		describe(limits.tasks, json_integer((json_int_t)limits.tasks),
	                 json_integer((json_int_t)used.tasks)));
}
