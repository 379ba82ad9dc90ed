#include "search/search.h"

#include <stdlib.h>
#include <time.h>

#include "cli/lookup.h"
#include "cli/output.h"
#include "client/manage/manage.h"
#include "client/rewind/past_search.h"
#include "client/rewind/recording.h"

enum {
	/* Of one job. The newest are kept. */
	MOST_MATCHES = 10000,
};

struct text_search {
	struct invocation *invocation;
	struct search *search;
	json_t *results; /* NULL unless JSON is wanted */
	bool found;

	/* Of the job in hand. */
	struct past_hit *hits;
	size_t count, capacity;
};

static void on_hit(void *context, const struct past_hit *hit)
{
	struct text_search *run = context;
	run->hits = xgrow(run->hits, &run->capacity, run->count + 1, sizeof(*run->hits));
	run->hits[run->count++] = *hit;
}

static int compare_hits(const void *left_item, const void *right_item)
{
	const struct past_hit *left = left_item, *right = right_item;
	int order = moment_compare(left->moment, right->moment);
	return order != 0 ? order : left->row - right->row;
}

static void print_hit(struct text_search *run, const char *target, uint64_t time_ms,
                      const char *line)
{
	run->found = true;
	if (run->results) {
		json_array_append_new(run->results,
		                      json_pack("{so so so}", "target", output_json_text(target),
		                                "time", output_json_time(time_ms), "line",
		                                output_json_text(line)));
		return;
	}
	char stamp[32];
	time_t seconds = (time_t)(time_ms / 1000);
	struct tm local = {0};
	localtime_r(&seconds, &local);
	strftime(stamp, sizeof(stamp), "%Y-%m-%d %H:%M:%S", &local);
	output_line("%s  %s  %s", stamp, target, line);
}

static bool search_job(struct text_search *run, const struct job_ref *job, const char *label,
                       struct error *error)
{
	struct invocation *invocation = run->invocation;
	struct ref_text target = sandbox_ref_format(invocation->client, &job->sandbox, label);
	struct recording past = {0};
	if (!lookup_past(invocation, job, &past, error))
		return error_wrap(error, "%s", target.text);
	struct past_search *search = past_search_create(past.timeline, run->search);
	run->count = 0;
	while (past_search_step(search, on_hit, run)) {
		/* Chapters are searched newest first, and each from its start. */
		if (run->count > MOST_MATCHES && run->hits[run->count - 1].moment.chapter !=
		                                         run->hits[MOST_MATCHES].moment.chapter)
			break;
	}
	if (run->count > 0)
		qsort(run->hits, run->count, sizeof(*run->hits), compare_hits);
	if (run->count > MOST_MATCHES)
		output_message("%s: only the newest %d matches are shown", target.text,
		               MOST_MATCHES);
	for (size_t i = run->count > MOST_MATCHES ? run->count - MOST_MATCHES : 0; i < run->count;
	     i++)
		print_hit(run, target.text, past.started_ms + (uint64_t)run->hits[i].time_ms,
		          run->hits[i].text);
	past_search_destroy(search);
	recording_finish(&past);
	return true;
}

struct listed_jobs {
	struct outcome outcome;
	struct job_list jobs;
};

static void on_jobs(void *context, const struct error *error, const struct job *jobs, size_t count)
{
	struct listed_jobs *listed = context;
	for (size_t i = 0; i < count; i++)
		job_list_add(&listed->jobs, &jobs[i]);
	outcome_set(&listed->outcome, error);
}

/* A job that has gone since it was listed is passed over. */
static bool search_sandbox(struct text_search *run, const struct sandbox_ref *sandbox,
                           struct error *error)
{
	struct invocation *invocation = run->invocation;
	struct listed_jobs listed = {0};
	client_list_jobs(invocation->client, invocation->scope, sandbox, on_jobs, &listed);
	bool searched = outcome_await(&listed.outcome, invocation, error);
	for (size_t i = 0; searched && i < listed.jobs.count; i++) {
		const struct job *job = &listed.jobs.items[i];
		struct job_ref ref = job_ref_make(sandbox, job->kind, job->id);
		searched = search_job(run, &ref, job_label(job).text, error) ||
		           error->kind == ERROR_NOT_FOUND;
	}
	job_list_finish(&listed.jobs);
	return searched;
}

static bool search_target(struct text_search *run, const char *text, struct error *error)
{
	if (strchr(text, '/')) {
		struct found_job job = {0};
		return lookup_job(run->invocation, text, &job, error) &&
		       search_job(run, &job.ref, job.label.text, error);
	}
	struct target pattern;
	struct matched_sandboxes matched = {0};
	bool searched = target_parse(text, TARGET_WITH_PATTERN, &pattern, error) &&
	                lookup_pattern(run->invocation, &pattern, &matched, error);
	for (size_t i = 0; searched && i < matched.count; i++)
		searched = search_sandbox(run, &matched.refs[i], error);
	free(matched.refs);
	return searched;
}

static bool run_command(struct invocation *invocation, struct error *error)
{
	const struct arguments *arguments = invocation->arguments;
	unsigned flags = SEARCH_SMART_CASE | (arguments_has(arguments, "regex") ? SEARCH_REGEX : 0);
	struct text_search run = {invocation, search_create(arguments->operands[1], flags, error)};
	if (!run.search)
		return false;
	run.results = arguments_has(arguments, "json") ? json_array() : NULL;
	bool searched = search_target(&run, arguments->operands[0], error);
	if (searched && run.results)
		output_json(json_incref(run.results));
	if (searched && !run.found) {
		output_message("no match");
		invocation->status = STATUS_FAILURE;
	}
	json_decref(run.results);
	search_destroy(run.search);
	free(run.hits);
	return searched;
}

static const struct flag flags[] = {
	{"regex", 'E', NULL, "TEXT is a regular expression"},
	{"json", 0, NULL, "print JSON"},
	{0},
};

const struct command command_search = {
	.name = "search",
	.operands = "TARGET TEXT",
	.summary = "Find text in all that sessions have shown",
	.details =
		"It prints when each match appeared, also one that was erased since, and exits\n"
		"with 1 if there is none. Case matters only if TEXT has a capital. A TARGET with\n"
		"no /NAME means all of a sandbox's sessions and processes, and may hold *.\n"
		"\n"
		"  dunemux search web/agent 'rm -rf'\n"
		"  dunemux search 'task-*' --regex 'error|failed'\n",
	.flags = flags,
	.min_operands = 2,
	.max_operands = 2,
	.run = run_command,
};
