/* Jobs' records: from the agent or, of a stopped sandbox on this machine, from its folder. */
#include <stdlib.h>
#include <unistd.h>

#include "backend/drivers/agent/driver.h"
#include "backend/wire/request.h"
#include "base/units.h"
#include "loop/work.h"
#include "record/folder.h"

struct records_job {
	char *folder;
	char *id; /* NULL for the list of jobs */
	bool newest_only;

	struct job_list jobs;
	struct buffer record;
	struct error error;
};

static void read_jobs(struct records_job *job)
{
	int folder = record_folder_open(job->folder);
	if (folder < 0)
		return;
	record_folder_jobs(folder, &job->jobs, &job->error);
	close(folder);
}

static void read_folder(void *data, const struct work *work)
{
	struct records_job *job = data;
	if (!job->id) {
		read_jobs(job);
		return;
	}
	struct record_files files;
	bool has_more = record_files_open(&files, job->folder, job->id, job->newest_only,
	                                  &job->record, &job->error);
	while (has_more && !work_cancelled(work) && job->record.length <= RECORD_MAX_SIZE)
		has_more = record_files_next(&files, &job->record);
	if (job->record.length > RECORD_MAX_SIZE)
		error_set(&job->error, ERROR_LIMIT, "its record is larger than %s",
		          format_size(RECORD_MAX_BUDGET).text);
	record_files_finish(&files);
}

static void on_folder_read(void *context, void *data)
{
	struct records_job *job = data;
	if (job->error.kind != ERROR_NONE)
		call_end(context, &job->error);
	else if (job->id)
		call_return_data(context, buffer_span(&job->record));
	else
		call_return_jobs(context, job->jobs.items, job->jobs.count);
}

static void records_job_free(void *data)
{
	struct records_job *job = data;
	job_list_finish(&job->jobs);
	buffer_finish(&job->record);
	free(job->folder);
	free(job->id);
	free(job);
}

static void start_reading(struct call *call, const char *id, bool newest_only)
{
	static const struct work_type type = {read_folder, on_folder_read, records_job_free};
	struct records_job *job = xmalloc(sizeof(*job));
	*job = (struct records_job){xstrdup(call->records_folder), xstrdup(id), newest_only};
	work_start(call->scope, &type, job, call);
}

void agent_list_recorded_jobs(struct call *call)
{
	start_reading(call, NULL, false);
}

static void remove_record(void *data, const struct work *work)
{
	struct records_job *job = data;
	record_files_remove(job->folder, job->id, &job->error);
}

static void on_removed(void *context, void *data)
{
	const struct records_job *job = data;
	call_end(context, job->error.kind == ERROR_NONE ? NULL : &job->error);
}

void agent_remove_record(struct call *call)
{
	static const struct work_type type = {remove_record, on_removed, records_job_free};
	struct records_job *job = xmalloc(sizeof(*job));
	*job = (struct records_job){xstrdup(call->records_folder), xstrdup(call->job.id)};
	work_start(call->scope, &type, job, call);
}

static void on_reply(struct call *call, const struct reply *reply)
{
	/* An agent from before records says the same of the route itself. */
	if (reply->status == 404)
		call_fail(call, ERROR_NOT_FOUND, "there is no record of it");
	else if (reply->error)
		call_end(call, reply->error);
	else
		call_return_data(call, reply->body);
}

void agent_read_record(struct call *call, bool newest_only)
{
	if (call->records_folder) {
		start_reading(call, call->job.id, newest_only);
		return;
	}
	struct request request = {
		.route = route_of_job(call, newest_only ? "/record?newest=true" : "/record"),
		.may_fail = true,
		.reply_limit = newest_only ? (RECORD_NEWEST_SEGMENTS + 1) * RECORD_MAX_SEGMENT
	                                   : RECORD_MAX_SIZE,
	};
	request_send(call, &request, on_reply);
}
