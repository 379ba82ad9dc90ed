#include "agent/jobs/roster.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>

#include "agent/jobs/retention.h"

enum {
	RUNNING_LIMIT = 512,
};

static void remove_task(struct roster *roster, struct task *task)
{
	roster->past_traffic += task->traffic;
	list_remove(&task->link);
	task_destroy(task);
}

static bool is_wanted(const struct task *task)
{
	return !task->forgotten && !task->unlisted && task->job.pid > 0;
}

static void sweep(void *context)
{
	struct roster *roster = context;
	struct task **ended =
		(struct task **)xcalloc(list_count(&roster->tasks) + 1, sizeof(struct task *));
	size_t count = 0;
	LIST_FOR_EACH (struct task, task, &roster->tasks, link) {
		if (task_settled(task) && is_wanted(task))
			ended[count++] = task;
	}
	uint64_t again_ms = retention_apply(ended, count);
	free((void *)ended);
	LIST_FOR_EACH (struct task, task, &roster->tasks, link) {
		if (task_settled(task) && !is_wanted(task))
			remove_task(roster, task);
	}
	if (again_ms > 0)
		server_timer_start(roster->sweep_timer, again_ms);
}

/* A job that has exited gives its name up to one that runs. */
static void take_name_over(struct roster *roster, const struct task *heir)
{
	LIST_FOR_EACH (struct task, task, &roster->tasks, link) {
		if (task != heir && strcmp(task->job.name, heir->job.name) == 0)
			task->job.name[0] = '\0';
	}
}

static void on_task_changed(void *context, struct task *task)
{
	struct roster *roster = context;
	if (task->job.exited)
		server_timer_start(roster->sweep_timer, 0);
	else
		take_name_over(roster, task);
}

void roster_init(struct roster *roster, struct server *server)
{
	roster->host.server = server;
	roster->host.changed = on_task_changed;
	roster->host.context = roster;
	list_init(&roster->tasks);
	roster->sweep_timer = server_timer_create(server, sweep, roster);
}

void roster_finish(struct roster *roster)
{
	for (struct list *link; (link = list_pop(&roster->tasks));)
		task_destroy(CONTAINER_OF(link, struct task, link));
	server_timer_destroy(roster->sweep_timer);
}

bool roster_lists(const struct task *task, enum job_kind kind)
{
	return task->job.kind == kind && task->job.pid > 0 && !task->unlisted &&
	       !(task->forgotten && task->job.exited);
}

struct task *roster_find(struct roster *roster, enum job_kind kind, const char *id)
{
	LIST_FOR_EACH (struct task, task, &roster->tasks, link) {
		if (roster_lists(task, kind) && strcmp(task->job.id, id) == 0)
			return task;
	}
	return NULL;
}

/* The newest, since one that is still starting shares its name with the one that had it. */
static struct task *find_name(struct roster *roster, const char *name)
{
	struct task *found = NULL;
	LIST_FOR_EACH (struct task, task, &roster->tasks, link) {
		if ((!task->job.exited || is_wanted(task)) && strcmp(task->job.name, name) == 0)
			found = task;
	}
	return found;
}

static bool check_name(struct roster *roster, const struct task *task, const char *name,
                       struct error *error)
{
	if (!job_name_check(name, error))
		return false;
	const struct task *holder = find_name(roster, name);
	if (holder && holder != task && !holder->job.exited)
		return error_set(error, ERROR_CONFLICT, "a running %s is already named \"%s\"",
		                 job_kind_name(holder->job.kind), name);
	return true;
}

/* An exited job keeps its number, because a script may still be about to ask how it ended. */
static void give_number(struct roster *roster, struct task *task)
{
	int number = 0;
	do
		snprintf(task->job.name, sizeof(task->job.name), "%d", ++number);
	while (find_name(roster, task->job.name));
}

static size_t count_running(struct roster *roster)
{
	size_t count = 0;
	LIST_FOR_EACH (struct task, task, &roster->tasks, link)
		count += !task->job.exited;
	return count;
}

struct task *roster_start(struct roster *roster, const struct task_options *options,
                          const char *name, struct error *error)
{
	if (name && !check_name(roster, NULL, name, error))
		return NULL;
	if (count_running(roster) >= RUNNING_LIMIT) {
		error_set(error, ERROR_LIMIT,
		          "%d sessions and processes are running; end some first", RUNNING_LIMIT);
		return NULL;
	}
	struct task *task = task_start(&roster->host, options);
	if (name)
		snprintf(task->job.name, sizeof(task->job.name), "%s", name);
	else if (task->job.kind == JOB_SESSION)
		give_number(roster, task);
	list_append(&roster->tasks, &task->link);
	return task;
}

bool roster_rename(struct roster *roster, struct task *task, const char *name, struct error *error)
{
	if (!check_name(roster, task, name, error))
		return false;
	snprintf(task->job.name, sizeof(task->job.name), "%s", name);
	take_name_over(roster, task);
	return true;
}

void roster_forget(struct roster *roster, struct task *task)
{
	task->forgotten = true;
	task_terminate(task, task->job.kind == JOB_SESSION);
	server_timer_start(roster->sweep_timer, 0);
}

uint64_t roster_traffic(struct roster *roster)
{
	uint64_t total = roster->past_traffic;
	LIST_FOR_EACH (struct task, task, &roster->tasks, link)
		total += task->traffic;
	return total;
}

static void reap(struct roster *roster, int pid, int status)
{
	LIST_FOR_EACH (struct task, task, &roster->tasks, link) {
		if (task->job.pid == pid && !task->reaped) {
			task_reap(task, status);
			return;
		}
	}
	size_t slot = roster->host.unclaimed_count++ % UNCLAIMED_EXITS;
	roster->host.unclaimed[slot].pid = pid;
	roster->host.unclaimed[slot].status = status;
}

void roster_reap(struct roster *roster)
{
	int status;
	for (int pid; (pid = waitpid(-1, &status, WNOHANG)) > 0;)
		reap(roster, pid, status);
}
