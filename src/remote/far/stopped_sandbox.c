#include "remote/far/stopped_sandbox.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/text.h"
#include "loop/work.h"
#include "record/folder.h"

struct records_query {
	char *folder;
	char method[8], collection[16], id[129],
		rest[32]; /* of the route; the last two may be empty */
	struct buffer reply;
	struct error error;
};

static void list_jobs(struct records_query *query)
{
	enum job_kind kind =
		text_equals(query->collection, "terminals") ? JOB_SESSION : JOB_PROCESS;
	struct job_list jobs = {0};
	int folder = record_folder_open(query->folder);
	if (folder >= 0) {
		record_folder_jobs(folder, &jobs, &query->error);
		close(folder);
	}
	json_t *items = json_array();
	for (size_t i = 0; i < jobs.count; i++)
		if (jobs.items[i].kind == kind)
			json_array_append_new(items, job_to_json(&jobs.items[i], true));
	json_append_and_release(&query->reply, items);
	job_list_finish(&jobs);
}

/* The client refuses one that has grown past the limit. */
static void read_record(struct records_query *query, const struct work *work)
{
	struct record_files files;
	bool has_more = record_files_open(&files, query->folder, query->id,
	                                  text_equals(query->rest, "record?newest=true"),
	                                  &query->reply, &query->error);
	while (has_more && !work_cancelled(work) && query->reply.length <= RECORD_MAX_SIZE)
		has_more = record_files_next(&files, &query->reply);
	record_files_finish(&files);
}

static void run_query(void *job, const struct work *work)
{
	struct records_query *query = job;
	if (!query->id[0])
		list_jobs(query);
	else if (query->rest[0])
		read_record(query, work);
	else
		record_files_remove(query->folder, query->id, &query->error);
}

static void on_answered(void *context, void *job)
{
	const struct records_query *query = job;
	if (query->error.kind == ERROR_NONE)
		routed_request_reply_bytes(context, buffer_span(&query->reply));
	else
		routed_request_fail(context, &query->error);
}

static void release(void *job)
{
	struct records_query *query = job;
	buffer_finish(&query->reply);
	free(query->folder);
	free(query);
}

bool stopped_sandbox_answer(struct routed_request *request, const char *folder)
{
	static const struct work_type type = {run_query, on_answered, release};
	struct records_query query = {0};
	sscanf(request->line, "%7s /v1/sandbox/%*[^/]/%15[^/ ]/%128[^/ ]/%31s", query.method,
	       query.collection, query.id, query.rest);
	bool is_about_jobs = text_equals(query.collection, "terminals") ||
	                     text_equals(query.collection, "processes");
	bool reads = text_equals(query.method, "GET") &&
	             (!query.id[0] || span_starts_with(span_of(query.rest), "record"));
	bool removes = text_equals(query.method, "DELETE") && query.id[0] && !query.rest[0];
	if (!is_about_jobs || !(reads || removes))
		return false;
	struct records_query *job = xmalloc(sizeof(*job));
	*job = query;
	job->folder = xstrdup(folder);
	work_start(request->scope, &type, job, request);
	return true;
}
