/* One file's patch, cut into hunks: client_list_hunks. */
#include <stdlib.h>
#include <string.h>

#include "client/changes/job.h"
#include "client/changes/store/trees.h"

enum {
	PATCH_MAX_LENGTH = 32 * 1024 * 1024
};

struct hunks_job {
	struct copy_job job;
	struct object_id from, to;
	struct strv paths;
	struct buffer patch;
	struct hunk *hunks;
	size_t count, capacity;
	hunks_done *done;
};

/* " -START[,COUNT]", or the same with a plus. */
static const char *take_range(const char *text, size_t *start, size_t *count)
{
	char *rest;
	*start = strtoul(text + strspn(text, " -+"), &rest, 10);
	*count = *rest == ',' ? strtoul(rest + 1, &rest, 10) : 1;
	return rest;
}

static void parse(struct hunks_job *self)
{
	struct hunk *hunk = NULL;
	for (struct span rest = buffer_span(&self->patch); rest.length > 0;) {
		const char *end = memchr(rest.data, '\n', rest.length);
		struct span line = end ? span_first(rest, (size_t)(end - rest.data)) : rest;
		rest = span_after(rest, line.length + 1);
		if (span_starts_with(line, "@@ -")) {
			self->hunks =
				xgrow(self->hunks, &self->capacity, self->count + 1, sizeof(*hunk));
			hunk = &self->hunks[self->count++];
			*hunk = (struct hunk){.heading = line, .lines = {rest.data}};
			struct hunk_range *range = &hunk->range;
			take_range(take_range(line.data + 2, &range->old_start, &range->old_count),
			           &range->new_start, &range->new_count);
		} else if (span_starts_with(line, "diff ")) {
			hunk = NULL;
		} else if (hunk) {
			hunk->lines.length += line.length + (end != NULL);
		}
	}
}

static bool list_hunks(struct copy_job *job, struct error *error)
{
	struct hunks_job *self = (struct hunks_job *)job;
	struct file_changes all = {0}, chosen = {0};
	bool listed = copy_job_open(job, COPY_READ, error) &&
	              trees_compare(&job->store.git, &self->from, &self->to, COMPARE_RENAMES, &all,
	                            error);
	changes_choose(&all, &self->paths, &chosen);
	if (chosen.count > 0 && chosen.items->kind == FILE_RENAMED)
		strv_extend(&self->paths,
		            GIT_ARGUMENTS(chosen.items->old_path, chosen.items->path));
	file_changes_finish(&all);
	file_changes_finish(&chosen);
	if (!listed || !trees_patch(&job->store.git, &self->from, &self->to, &self->paths, false,
	                            &self->patch, error))
		return false;
	if (self->patch.length > PATCH_MAX_LENGTH)
		return error_set(error, ERROR_LIMIT, "its changes come to more than %d MiB",
		                 PATCH_MAX_LENGTH >> 20);
	parse(self);
	return true;
}

static void report(struct copy_job *job, const struct error *error)
{
	struct hunks_job *self = (struct hunks_job *)job;
	self->done(job->context, error, self->hunks, self->count);
}

static void release(struct copy_job *job)
{
	struct hunks_job *self = (struct hunks_job *)job;
	strv_finish(&self->paths);
	buffer_finish(&self->patch);
	free(self->hunks);
}

void client_list_hunks(struct client *client, struct scope *scope,
                       const struct change_selection *file, hunks_done *done, void *context)
{
	static const struct copy_job_type type = {list_hunks, report, release};
	struct hunks_job *self =
		copy_job_create(client, &file->sandbox, sizeof(*self), &type, context);
	self->from = file->from;
	self->to = file->to;
	strv_extend(&self->paths, file->paths);
	self->done = done;
	copy_job_start(&self->job, scope);
}
