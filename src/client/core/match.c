#include "client/core/match.h"

#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "client/core/ref.h"

static struct strv labels_of(const struct job *jobs, size_t count)
{
	struct strv labels = {0};
	for (size_t i = 0; i < count; i++)
		strv_push(&labels, job_label(&jobs[i]).text);
	return labels;
}

static void report_missing(const struct job *jobs, size_t count, const char *name,
                           const char *where, struct error *error)
{
	struct strv labels = labels_of(jobs, count);
	const char *slip = text_suggest(name, strv_items(&labels));

	error_set(error, ERROR_NOT_FOUND, "sandbox \"%s\" has no session or process \"%s\"", where,
	          name);
	if (slip)
		error_advise(error, "did you mean %s/%s?", where, slip);
	else
		error_advise(error, "list them with: dunemux ls %s", where);
	strv_finish(&labels);
}

static const struct job *find_by_name(const struct job *jobs, size_t count, const char *name)
{
	const struct job *best = NULL;
	for (size_t i = 0; i < count; i++)
		if (strcmp(jobs[i].name, name) == 0 && (!best || best->exited || !jobs[i].exited))
			best = &jobs[i];
	return best;
}

const struct job *match_named_job(const struct job *jobs, size_t count, const char *name,
                                  const char *where, struct error *error)
{
	const struct job *found = find_by_name(jobs, count, name);
	if (found)
		return found;

	size_t matches = 0;
	for (size_t i = 0; i < count; i++) {
		if (strcmp(jobs[i].id, name) == 0)
			return &jobs[i];
		if (strlen(name) >= JOB_ID_MIN_PREFIX &&
		    span_starts_with(span_of(jobs[i].id), name)) {
			found = &jobs[i];
			matches++;
		}
	}
	if (matches == 1)
		return found;
	if (matches == 0) {
		report_missing(jobs, count, name, where, error);
		return NULL;
	}
	error_set(error, ERROR_USAGE, "%zu ids in sandbox \"%s\" start with \"%s\"", matches, where,
	          name);
	error_advise(error, "give more of the id; see: dunemux ls %s --json", where);
	return NULL;
}

static void report_several(const struct job *jobs, size_t count, const char *where,
                           struct error *error)
{
	struct strv labels = labels_of(jobs, count);
	char *all = strv_join(&labels, ", ");
	error_set(error, ERROR_USAGE, "sandbox \"%s\" has several sessions or processes: %s", where,
	          all);
	error_advise(error, "name one, as in %s/%s", where, labels.items[0]);
	free(all);
	strv_finish(&labels);
}

const struct job *match_only_job(const struct job *jobs, size_t count, const char *where,
                                 struct error *error)
{
	if (count == 0) {
		error_set(error, ERROR_NOT_FOUND, "sandbox \"%s\" has no session or process",
		          where);
		error_advise(error, "start one with: dunemux new %s", where);
		return NULL;
	}

	const struct job *found = &jobs[0];
	size_t running = 0, of_this_run = 0;
	for (size_t i = 0; i < count; i++) {
		running += !jobs[i].exited;
		of_this_run += !jobs[i].from_record;
		if (!jobs[i].exited || (running == 0 && !jobs[i].from_record))
			found = &jobs[i];
	}
	if (running == 1 || of_this_run == 1 || count == 1)
		return found;
	report_several(jobs, count, where, error);
	return NULL;
}

const struct job *match_newest_session(const struct job *jobs, size_t count)
{
	for (size_t i = count; i-- > 0;)
		if (jobs[i].kind == JOB_SESSION && !jobs[i].exited)
			return &jobs[i];
	return NULL;
}
