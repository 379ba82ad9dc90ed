/* What a sandbox says of its jobs, files and processes: as JSON, or as a helper prints it. */
#include <stdlib.h>

#include "backend/drivers/bridge/listing.h"
#include "harness.h"
#include "proto/job.h"
#include "proto/proc_text.h"

static void read_json(const json_t *value)
{
	struct job_list jobs = {0};
	struct process_list list = {0};
	struct entry entry;
	struct error error;
	if (!job_list_from_json(value, JOB_SESSION, &jobs, &error))
		check_error(&error);
	for (size_t i = 0; i < jobs.count; i++) {
		const struct job *job = &jobs.items[i];
		CHECK(is_printable(job->id) && is_printable(job->name));
		CHECK(is_printable(job->activity.alert) && is_printable(job->activity.question));
		CHECK(!job->record_error || is_printable(job->record_error));
	}
	job_list_finish(&jobs);
	if (process_list_from_json(value, &list))
		json_decref(process_list_to_json(&list));
	process_list_finish(&list);
	if (entry_from_json(value, &entry)) {
		json_decref(entry_to_json(&entry));
		entry_finish(&entry);
	}
}

static void read_proc_text(const char *text)
{
	struct process_info process = {0};
	struct listening_sockets sockets = {0};
	proc_text_parse_stat(text, 4096, &process);
	proc_text_parse_uptime(text);
	listening_sockets_add_line(&sockets, text);
	CHECK(sockets.count == 0 ||
	      (sockets.items->port >= 0 && sockets.items->port <= UINT16_MAX));
	listening_sockets_finish(&sockets);
}

static void read_files(struct span listing, struct span checksums)
{
	struct manifest files = {0};
	struct error error;
	if (listing_parse(listing, &files, &error))
		listing_parse_checksums(checksums, (const char *const[]){"a", "l", NULL}, &files);
	else
		check_error(&error);
	manifest_finish(&files);
}

void fuzz_listings(struct span input)
{
	struct span first;
	take_part(&input, &first);
	json_t *value = json_parse(first);
	read_json(value);
	json_decref(value);
	char *text = xstrndup(first.data, first.length);
	read_proc_text(text);
	free(text);
	read_files(first, input);
}
