/* Jobs as JSON. What a session runs, and where, is read from /proc on a thread. */
#include <stdlib.h>

#include "agent/files/workspace.h"
#include "agent/routes/routes.h"
#include "server/work.h"

struct snapshot_reply {
	struct exchange *exchange;
	struct server_work *work;
	const char *workspace;
	bool extended, is_list;
	struct job_list jobs;
	int *foreground_pids; /* one for each job; 0 where there is nothing to look up */
};

static void read_foregrounds(void *state)
{
	struct snapshot_reply *reply = state;
	for (size_t i = 0; i < reply->jobs.count; i++) {
		struct job *job = &reply->jobs.items[i];
		struct process_info foreground;
		if (!reply->foreground_pids[i] ||
		    !(procfs_read_group(reply->foreground_pids[i], &foreground) ||
		      procfs_read(job->pid, &foreground)))
			continue;
		job->foreground = xstrdup(foreground.name);
		char *directory = procfs_directory(foreground.pid);
		if (directory)
			job->directory = workspace_describe(reply->workspace, directory);
		free(directory);
	}
}

static void send_jobs(void *state)
{
	struct snapshot_reply *reply = state;
	json_t *array = json_array();
	for (size_t i = 0; i < reply->jobs.count; i++)
		json_array_append_new(array, job_to_json(&reply->jobs.items[i], reply->extended));
	reply_json(reply->exchange, json_incref(reply->is_list ? array : json_array_get(array, 0)));
	json_decref(array);
}

static void release(void *state)
{
	struct snapshot_reply *reply = state;
	job_list_finish(&reply->jobs);
	free(reply->foreground_pids);
	free(reply);
}

static void on_released(void *context)
{
	server_work_destroy(((struct snapshot_reply *)context)->work);
}

/* Returns whether there is something to look up. */
static bool add_job(struct snapshot_reply *reply, const struct hosted_job *hosted)
{
	struct job *job = job_list_add(&reply->jobs, &hosted->job);
	if (reply->extended)
		job->activity = feed_activity(hosted->feed);
	if (!reply->extended || job->exited)
		return false;
	if (job->kind == JOB_SESSION)
		reply->foreground_pids[reply->jobs.count - 1] = hosted_job_foreground(hosted);
	return job->kind == JOB_SESSION;
}

void route_get_jobs(struct route_call *call)
{
	static const struct exchange_callbacks callbacks = {.released = on_released};
	struct list *jobs = &call->agent->jobs.jobs;
	struct snapshot_reply *reply = xmalloc(sizeof(*reply));
	*reply = (struct snapshot_reply){
		.exchange = call->exchange,
		.workspace = call->agent->workspace,
		.extended = call->extended,
		.is_list = !call->hosted,
		.foreground_pids = xcalloc(list_count(jobs) + 1, sizeof(int)),
	};
	bool reads_proc = false, only_running = call_query_flag(call, "running", false);
	LIST_FOR_EACH (struct hosted_job, hosted, jobs, link) {
		/* Other clients could not read a job of an earlier run. */
		bool listed = job_table_lists(hosted, call->kind) &&
		              (call->extended || !hosted->job.from_record) &&
		              !(only_running && hosted->job.exited);
		if (call->hosted ? hosted == call->hosted : listed)
			reads_proc |= add_job(reply, hosted);
	}
	if (!reads_proc) {
		send_jobs(reply);
		release(reply);
		return;
	}
	reply->work = server_work_create(call->agent->server, NULL, release, reply);
	server_work_use_reserve(reply->work);
	exchange_hold(call->exchange, &callbacks, reply);
	server_work_start(reply->work, read_foregrounds, send_jobs);
}
