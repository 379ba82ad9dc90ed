#include "agent/jobs/job_table.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>

#include "agent/jobs/retention.h"
#include "base/clock.h"
#include "term/activity.h"

enum {
	RUNNING_LIMIT = 512,
};

static void tell_followers(struct job_table *table)
{
	LIST_FOR_EACH (struct job_follower, follower, &table->followers, link)
		follower->changed(follower);
}

static void examine_soon(void *context)
{
	struct job_table *table = context;
	if (!server_timer_running(table->examine_timer))
		server_timer_start(table->examine_timer, ACTIVITY_TICK_MS);
}

static void examine_jobs(void *context)
{
	struct job_table *table = context;
	bool changed = false;
	LIST_FOR_EACH (struct hosted_job, hosted, &table->jobs, link) {
		if (feed_examine(hosted->feed, &changed))
			examine_soon(table);
		changed |= hosted_job_foreground_moved(hosted);
	}
	if (changed)
		tell_followers(table);
}

static void remove_job(struct job_table *table, struct hosted_job *hosted)
{
	table->past_traffic += hosted->traffic;
	list_remove(&hosted->link);
	kept_record_delete(hosted->record);
	hosted_job_destroy(hosted);
	tell_followers(table);
}

static bool has_started(const struct hosted_job *hosted)
{
	return hosted->job.pid > 0 || hosted->job.from_record;
}

static bool is_wanted(const struct hosted_job *hosted)
{
	return !hosted->forgotten && !hosted->unlisted && has_started(hosted);
}

static void sweep(void *context)
{
	struct job_table *table = context;
	struct hosted_job **ended = (struct hosted_job **)xcalloc(list_count(&table->jobs) + 1,
	                                                          sizeof(struct hosted_job *));
	size_t count = 0;
	LIST_FOR_EACH (struct hosted_job, hosted, &table->jobs, link) {
		if (hosted_job_settled(hosted) && is_wanted(hosted))
			ended[count++] = hosted;
	}
	uint64_t again_ms = retention_apply(ended, count);
	free((void *)ended);
	LIST_FOR_EACH (struct hosted_job, hosted, &table->jobs, link) {
		if (hosted_job_settled(hosted) && !is_wanted(hosted))
			remove_job(table, hosted);
	}
	if (again_ms > 0)
		server_timer_start(table->sweep_timer, again_ms);
}

/* A job that has exited gives its name up to one that runs. */
static void take_name_over(struct job_table *table, const struct hosted_job *heir)
{
	LIST_FOR_EACH (struct hosted_job, hosted, &table->jobs, link) {
		if (hosted != heir && heir->job.name[0] &&
		    strcmp(hosted->job.name, heir->job.name) == 0) {
			hosted->job.name[0] = '\0';
			kept_record_update(hosted->record);
		}
	}
}

static void open_record(struct job_table *table, struct hosted_job *hosted)
{
	if (hosted->job.has_record && !hosted->record && !hosted->unlisted)
		hosted->record = kept_record_open(table->host.records, &hosted->job,
		                                  feed_terminal(hosted->feed));
}

static void on_job_changed(void *context, struct hosted_job *hosted)
{
	struct job_table *table = context;
	if (hosted->job.exited) {
		server_timer_start(table->sweep_timer, 0);
	} else {
		take_name_over(table, hosted);
		open_record(table, hosted);
	}
	tell_followers(table);
}

void job_table_init(struct job_table *table, struct server *server)
{
	table->host.server = server;
	table->host.changed = on_job_changed;
	table->host.context = table;
	list_init(&table->jobs);
	list_init(&table->followers);
	table->examine_timer = server_timer_create(server, examine_jobs, table);
	table->sweep_timer = server_timer_create(server, sweep, table);
}

void job_table_keep_records(struct job_table *table, const char *folder, uint64_t budget)
{
	struct job_list earlier = {0};
	table->host.records = record_keeper_create(table->host.server, folder, budget, &earlier);
	table->host.records_new_jobs = budget > 0;
	for (size_t i = 0; i < earlier.count; i++) {
		struct hosted_job *hosted = hosted_job_restore(&table->host, &earlier.items[i]);
		list_append(&table->jobs, &hosted->link);
		open_record(table, hosted);
		/* Nobody noted when it was cut off, and its record's age counts from its end. */
		if (hosted->job.ended_ms == 0) {
			hosted->job.ended_ms = clock_wall_ms();
			kept_record_update(hosted->record);
		}
	}
	job_list_finish(&earlier);
}

void job_table_finish(struct job_table *table)
{
	LIST_FOR_EACH (struct hosted_job, hosted, &table->jobs, link) {
		list_remove(&hosted->link);
		kept_record_close(hosted->record);
		hosted_job_destroy(hosted);
	}
	if (table->host.records)
		record_keeper_destroy(table->host.records);
	server_timer_destroy(table->sweep_timer);
	server_timer_destroy(table->examine_timer);
}

bool job_table_lists(const struct hosted_job *hosted, enum job_kind kind)
{
	return hosted->job.kind == kind && has_started(hosted) && !hosted->unlisted &&
	       !(hosted->forgotten && hosted->job.exited);
}

struct hosted_job *job_table_find(struct job_table *table, enum job_kind kind, const char *id)
{
	LIST_FOR_EACH (struct hosted_job, hosted, &table->jobs, link) {
		if (job_table_lists(hosted, kind) && strcmp(hosted->job.id, id) == 0)
			return hosted;
	}
	return NULL;
}

/* The newest, since one that is still starting shares its name with the one that had it.
 * A job of an earlier run does not hold its name, so a sandbox's first session is always "1". */
static struct hosted_job *find_name(struct job_table *table, const char *name)
{
	struct hosted_job *found = NULL;
	LIST_FOR_EACH (struct hosted_job, hosted, &table->jobs, link) {
		if ((!hosted->job.exited || is_wanted(hosted)) && !hosted->job.from_record &&
		    strcmp(hosted->job.name, name) == 0)
			found = hosted;
	}
	return found;
}

static bool check_name(struct job_table *table, const struct hosted_job *hosted, const char *name,
                       struct error *error)
{
	if (!job_name_check(name, error))
		return false;
	const struct hosted_job *holder = find_name(table, name);
	if (holder && holder != hosted && !holder->job.exited)
		return error_set(error, ERROR_CONFLICT, "a running %s is already named \"%s\"",
		                 job_kind_name(holder->job.kind), name);
	return true;
}

/* An exited job keeps its number, because a script may still be about to ask how it ended. */
static void give_number(struct job_table *table, struct hosted_job *hosted)
{
	int number = 0;
	do
		snprintf(hosted->job.name, sizeof(hosted->job.name), "%d", ++number);
	while (find_name(table, hosted->job.name));
}

static size_t count_running(struct job_table *table)
{
	size_t count = 0;
	LIST_FOR_EACH (struct hosted_job, hosted, &table->jobs, link)
		count += !hosted->job.exited;
	return count;
}

struct hosted_job *job_table_start(struct job_table *table,
                                   const struct hosted_job_options *options, const char *name,
                                   struct error *error)
{
	if (name && !check_name(table, NULL, name, error))
		return NULL;
	if (count_running(table) >= RUNNING_LIMIT) {
		error_set(error, ERROR_LIMIT,
		          "%d sessions and processes are running; end some first", RUNNING_LIMIT);
		return NULL;
	}
	struct hosted_job *hosted = hosted_job_start(&table->host, options);
	if (name)
		snprintf(hosted->job.name, sizeof(hosted->job.name), "%s", name);
	else if (hosted->job.kind == JOB_SESSION)
		give_number(table, hosted);
	feed_on_activity(hosted->feed, examine_soon, table);
	list_append(&table->jobs, &hosted->link);
	return hosted;
}

bool job_table_rename(struct job_table *table, struct hosted_job *hosted, const char *name,
                      struct error *error)
{
	if (!check_name(table, hosted, name, error))
		return false;
	snprintf(hosted->job.name, sizeof(hosted->job.name), "%s", name);
	kept_record_update(hosted->record);
	take_name_over(table, hosted);
	tell_followers(table);
	return true;
}

void job_table_forget(struct job_table *table, struct hosted_job *hosted)
{
	hosted->forgotten = true;
	kept_record_delete(hosted->record);
	hosted->record = NULL;
	hosted_job_terminate(hosted, hosted->job.kind == JOB_SESSION);
	server_timer_start(table->sweep_timer, 0);
}

uint64_t job_table_traffic(struct job_table *table)
{
	uint64_t total = table->past_traffic;
	LIST_FOR_EACH (struct hosted_job, hosted, &table->jobs, link)
		total += hosted->traffic;
	return total;
}

static void reap(struct job_table *table, int pid, int status)
{
	LIST_FOR_EACH (struct hosted_job, hosted, &table->jobs, link) {
		if (hosted->job.pid == pid && !hosted->reaped) {
			hosted_job_reap(hosted, status);
			return;
		}
	}
	size_t slot = table->host.unclaimed_count++ % UNCLAIMED_EXITS;
	table->host.unclaimed[slot].pid = pid;
	table->host.unclaimed[slot].status = status;
}

void job_table_reap(struct job_table *table)
{
	int status;
	for (int pid; (pid = waitpid(-1, &status, WNOHANG)) > 0;)
		reap(table, pid, status);
}
