/* Taking some of a sandbox's changes, or undoing them there. */
#include <string.h>

#include "client/changes/merging.h"
#include "client/changes/states.h"
#include "client/changes/store/tree_writer.h"
#include "client/changes/store/trees.h"

struct selection_job {
	struct merge_job merge;
	struct object_id from, to;
	struct strv paths;
	bool has_hunk;
	struct hunk_range hunk;
};

/* A range with no lines is numbered by the line before it. */
static struct span lines_of(struct span text, size_t start, size_t count)
{
	const char *at = text.data, *end = at + text.length, *first = at;
	size_t skipped = count > 0 && start > 0 ? start - 1 : start;
	for (size_t line = 0; line < skipped + count && at < end; line++) {
		const char *newline = memchr(at, '\n', (size_t)(end - at));
		at = newline ? newline + 1 : end;
		first = line < skipped ? at : first;
	}
	return (struct span){first, (size_t)(at - first)};
}

/* Changes one hunk of the file in `*tree`, which keeps its name and mode. */
static bool edit_hunk(const struct git *git, struct object_id *tree,
                      const struct file_change *change, const struct hunk_range *range, bool undoes,
                      struct error *error)
{
	struct buffer old = {0}, new = {0};
	bool edited = git_run(git, GIT_ARGUMENTS("cat-file", "blob", change->old_id.hex),
	                      span_of(""), &old, error) &&
	              git_run(git, GIT_ARGUMENTS("cat-file", "blob", change->new_id.hex),
	                      span_of(""), &new, error);
	if (edited) {
		struct span old_lines =
				    lines_of(buffer_span(&old), range->old_start, range->old_count),
			    new_lines =
				    lines_of(buffer_span(&new), range->new_start, range->new_count);
		struct span whole = buffer_span(undoes ? &new : &old),
			    gone = undoes ? new_lines : old_lines,
			    put = undoes ? old_lines : new_lines;
		size_t start = (size_t)(gone.data - whole.data);
		struct tree_writer writer;
		tree_writer_start(&writer, git);
		tree_writer_begin_blob(&writer, whole.length - gone.length + put.length);
		tree_writer_add_bytes(&writer, span_first(whole, start));
		tree_writer_add_bytes(&writer, put);
		tree_writer_add_bytes(&writer, span_after(whole, start + gone.length));
		tree_writer_put_blob(&writer, undoes ? change->path : change->old_path,
		                     undoes ? change->new_mode : change->old_mode);
		edited = tree_writer_finish(&writer, tree, error);
	}
	buffer_finish(&old);
	buffer_finish(&new);
	return edited;
}

/* Sets the step's trees so that they differ by the selection, or by its reverse. */
static bool select_changes(struct selection_job *self, bool undoes, struct merge_step *step,
                           struct error *error)
{
	const struct git *git = &self->merge.job.store.git;
	step->base = step->theirs = undoes ? self->to : self->from;
	if (self->paths.count == 0) {
		step->theirs = undoes ? self->from : self->to;
		return true;
	}
	struct file_changes all = {0}, chosen = {0};
	bool selected = trees_compare(git, &self->from, &self->to, COMPARE_RENAMES, &all, error);
	changes_choose(&all, &self->paths, &chosen);
	/* A file that comes, goes or becomes a link has only whole hunks. */
	if (self->has_hunk && chosen.count == 1 && S_ISREG(chosen.items->old_mode) &&
	    S_ISREG(chosen.items->new_mode))
		selected = edit_hunk(git, &step->theirs, chosen.items, &self->hunk, undoes, error);
	else
		selected = selected && tree_edit(git, &step->theirs, &chosen, undoes, error);
	file_changes_finish(&all);
	file_changes_finish(&chosen);
	return selected;
}

static bool check_base(struct selection_job *self, struct error *error)
{
	struct copy_job *job = &self->merge.job;
	struct object_id base = record_id(job->store.record, "base");
	struct copy_side *unfinished = merge_unfinished_side(job);
	if (unfinished == &job->sandbox || (unfinished && self->has_hunk)) {
		const char *command = unfinished == &job->sandbox ? "sync" : "apply";
		error_set(error, ERROR_CONFLICT, "the last %s was cut off", command);
		return error_advise(error, "finish it first with: dunemux %s %s", command,
		                    job->operand.text);
	}
	if (object_id_equals(&base, &self->from))
		return true;
	error_set(error, ERROR_BUSY,
	          "another apply or sync has come between, and nothing was changed");
	return error_advise(error, "look at the changes again, and then apply them");
}

static bool apply(struct copy_job *job, struct error *error)
{
	struct selection_job *self = (struct selection_job *)job;
	struct merge_step step = {&job->yours, .moves_base = true};
	if (!copy_job_open(job, COPY_CHANGE, error) || !check_base(self, error) ||
	    !merge_finish_unfinished(&self->merge, error))
		return false;
	self->from = record_id(job->store.record, "base");
	return select_changes(self, false, &step, error) &&
	       copy_job_scan(job, &job->yours, NULL, error) &&
	       merge_into(&self->merge, &step, error);
}

static bool revert(struct copy_job *job, struct error *error)
{
	struct selection_job *self = (struct selection_job *)job;
	struct merge_step step = {&job->sandbox};
	return copy_job_open(job, COPY_CHANGE, error) && select_changes(self, true, &step, error) &&
	       copy_job_scan_awake(job, NULL, error) && states_add_if_new(job, error) &&
	       merge_into(&self->merge, &step, error);
}

static void release(struct copy_job *job)
{
	strv_finish(&((struct selection_job *)job)->paths);
	merge_job_release(job);
}

static struct merge_job *create(struct client *client, const struct change_selection *selection,
                                const struct copy_job_type *type, merge_done *done, void *context)
{
	struct selection_job *self =
		copy_job_create(client, &selection->sandbox, sizeof(*self), type, context);
	self->merge.done = done;
	self->from = selection->from;
	self->to = selection->to;
	strv_extend(&self->paths, selection->paths);
	self->has_hunk = selection->hunk != NULL;
	if (selection->hunk)
		self->hunk = *selection->hunk;
	return &self->merge;
}

void client_apply_changes(struct client *client, struct scope *scope,
                          const struct change_selection *selection, bool with_markers,
                          merge_done *done, void *context)
{
	static const struct copy_job_type type = {apply, merge_job_report, release};
	struct merge_job *merge = create(client, selection, &type, done, context);
	merge->with_markers = with_markers;
	copy_job_start(&merge->job, scope);
}

void client_revert_changes(struct client *client, struct scope *scope,
                           const struct change_selection *selection, merge_done *done,
                           void *context)
{
	static const struct copy_job_type type = {revert, merge_job_report, release};
	copy_job_start(&create(client, selection, &type, done, context)->job, scope);
}
