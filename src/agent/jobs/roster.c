#include "agent/jobs/roster.h"

#include <stdio.h>
#include <string.h>
#include <sys/wait.h>

enum {
	RUNNING_LIMIT = 512,
};

/* As many as a stock server keeps. */
static const size_t exited_limits[] = {[JOB_SESSION] = 25, [JOB_PROCESS] = 64};

static void remove_task(struct roster *roster, struct task *task)
{
	roster->past_traffic += task->traffic;
	list_remove(&task->link);
	task_destroy(task);
}

static void sweep(void *context)
{
	struct roster *roster = context;
	size_t exited[COUNT_OF(exited_limits)] = {0};
	LIST_FOR_EACH (struct task, task, &roster->tasks, link) {
		if (task_settled(task) && (task->forgotten || task->unlisted))
			remove_task(roster, task);
		else if (task_settled(task))
			exited[task->job.kind]++;
	}
	LIST_FOR_EACH (struct task, task, &roster->tasks, link) {
		enum job_kind kind = task->job.kind;
		if (task_settled(task) && exited[kind] > exited_limits[kind]) {
			exited[kind]--;
			remove_task(roster, task);
		}
	}
}

static void sweep_soon(void *context)
{
	struct roster *roster = context;
	server_timer_start(roster->sweep_timer, 0);
}

void roster_init(struct roster *roster, struct server *server)
{
	roster->server = server;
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
	return task->job.kind == kind && !task->unlisted && !(task->forgotten && task->job.exited);
}

struct task *roster_find(struct roster *roster, enum job_kind kind, const char *id)
{
	LIST_FOR_EACH (struct task, task, &roster->tasks, link) {
		if (roster_lists(task, kind) && strcmp(task->job.id, id) == 0)
			return task;
	}
	return NULL;
}

static struct task *find_name(struct roster *roster, const char *name)
{
	LIST_FOR_EACH (struct task, task, &roster->tasks, link) {
		if (roster_lists(task, task->job.kind) && strcmp(task->job.name, name) == 0)
			return task;
	}
	return NULL;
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

static void give_name(struct roster *roster, struct task *task, const char *name)
{
	struct task *holder = find_name(roster, name);
	if (holder)
		holder->job.name[0] = '\0';
	snprintf(task->job.name, sizeof(task->job.name), "%s", name);
}

/* An exited job keeps its number, because a script may still be about to ask how it ended. */
static void give_number(struct roster *roster, struct task *task)
{
	char name[NAME_MAX_LENGTH + 1];
	int number = 0;
	do
		snprintf(name, sizeof(name), "%d", ++number);
	while (find_name(roster, name));
	give_name(roster, task, name);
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
	struct task *task = task_start(roster->server, options, &roster->latest_key_ms, sweep_soon,
	                               roster, error);
	if (!task)
		return NULL;
	if (name)
		give_name(roster, task, name);
	else if (task->job.kind == JOB_SESSION)
		give_number(roster, task);
	list_append(&roster->tasks, &task->link);
	return task;
}

bool roster_rename(struct roster *roster, struct task *task, const char *name, struct error *error)
{
	if (!check_name(roster, task, name, error))
		return false;
	give_name(roster, task, name);
	return true;
}

void roster_forget(struct roster *roster, struct task *task)
{
	task->forgotten = true;
	task_terminate(task, task->job.kind == JOB_SESSION);
	sweep_soon(roster);
}

uint64_t roster_traffic(struct roster *roster)
{
	uint64_t total = roster->past_traffic;
	LIST_FOR_EACH (struct task, task, &roster->tasks, link)
		total += task->traffic;
	return total;
}

void roster_reap(struct roster *roster)
{
	int status;
	for (int pid; (pid = waitpid(-1, &status, WNOHANG)) > 0;) {
		LIST_FOR_EACH (struct task, task, &roster->tasks, link) {
			if (task->job.pid == pid && !task->reaped)
				task_reap(task, status);
		}
	}
}
