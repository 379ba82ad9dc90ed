/* Jobs' records: from the agent or, of a stopped sandbox on this machine, from its folder. */
#include <stdlib.h>
#include <unistd.h>

#include "backend/drivers/agent/driver.h"
#include "backend/wire/request.h"
#include "base/units.h"
#include "loop/work.h"
#include "record/folder.h"

struct folder_reading {
	char *folder;
	char *id; /* NULL for the list of jobs */
	bool newest_only;

	struct job_list jobs;
	struct buffer record;
	struct error error;
};

static void read_jobs(struct folder_reading *reading)
{
	int folder = record_folder_open(reading->folder);
	if (folder < 0)
		return;
	record_folder_jobs(folder, &reading->jobs, &reading->error);
	close(folder);
}

static void read_folder(void *data, const struct work *work)
{
	struct folder_reading *reading = data;
	if (!reading->id) {
		read_jobs(reading);
		return;
	}
	struct record_files files;
	bool has_more = record_files_open(&files, reading->folder, reading->id,
	                                  reading->newest_only, &reading->record, &reading->error);
	while (has_more && !work_cancelled(work) && reading->record.length <= RECORD_MAX_SIZE)
		has_more = record_files_next(&files, &reading->record);
	if (reading->record.length > RECORD_MAX_SIZE)
		error_set(&reading->error, ERROR_LIMIT, "its record is larger than %s",
		          format_size(RECORD_MAX_BUDGET).text);
	record_files_finish(&files);
}

static void return_record(struct call *call, struct span record)
{
	call_deliver_data(call, record);
	call_end(call, NULL);
}

static void on_folder_read(void *context, void *data)
{
	struct folder_reading *reading = data;
	if (reading->error.kind != ERROR_NONE)
		call_end(context, &reading->error);
	else if (reading->id)
		return_record(context, buffer_span(&reading->record));
	else
		call_return_jobs(context, reading->jobs.items, reading->jobs.count);
}

static void folder_reading_free(void *data)
{
	struct folder_reading *reading = data;
	job_list_finish(&reading->jobs);
	buffer_finish(&reading->record);
	free(reading->folder);
	free(reading->id);
	free(reading);
}

static void start_reading(struct call *call, const char *id, bool newest_only)
{
	static const struct work_type type = {read_folder, on_folder_read, folder_reading_free};
	struct folder_reading *reading = xmalloc(sizeof(*reading));
	*reading = (struct folder_reading){xstrdup(call->records_folder), xstrdup(id), newest_only};
	work_start(call->scope, &type, reading, call);
}

void agent_list_recorded_jobs(struct call *call)
{
	start_reading(call, NULL, false);
}

static void on_reply(struct call *call, const struct reply *reply)
{
	/* An agent from before records says the same of the route itself. */
	if (reply->status == 404)
		call_fail(call, ERROR_NOT_FOUND, "there is no record of it");
	else if (reply->error)
		call_end(call, reply->error);
	else
		return_record(call, reply->body);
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
