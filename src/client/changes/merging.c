#include "client/changes/merging.h"

#include "base/text.h"
#include "client/changes/store/tree_writer.h"
#include "client/changes/store/trees.h"
#include "tree/name.h"

static const char unfinished_key[] = "unfinishedMerge";

void merge_job_report(struct copy_job *job, const struct error *error)
{
	struct merge_job *self = (struct merge_job *)job;
	self->done(job->context, error, error ? NULL : &self->result);
}

void merge_job_release(struct copy_job *job)
{
	strv_finish(&((struct merge_job *)job)->result.conflicts);
}

/* A conflict that leaves no mark in the target, as in a binary file, stays among the changes. */
static bool hold_back_unmarked(struct merge_job *self, const struct merge_step *step,
                               const struct file_changes *writes, struct object_id *base,
                               struct error *error)
{
	const struct strv *conflicts = &self->result.conflicts;
	if (conflicts->count == 0)
		return true;
	json_t *unmarked = json_object();
	for (size_t i = 0; i < conflicts->count; i++)
		name_set_add(unmarked, conflicts->items[i]);
	for (size_t i = 0; i < writes->count; i++)
		json_object_del(unmarked, writes->items[i].path);
	const struct git *git = &self->job.store.git;
	struct file_changes all = {0}, held = {0};
	bool compared = trees_compare(git, &step->base, &step->theirs, COMPARE_PATHS, &all, error);
	for (size_t i = 0; i < all.count; i++) {
		if (json_object_get(unmarked, all.items[i].path))
			file_changes_add(&held, &all.items[i]);
	}
	bool edited = compared && tree_edit(git, base, &held, true, error);
	file_changes_finish(&held);
	file_changes_finish(&all);
	json_decref(unmarked);
	return edited;
}

static struct copy_side *other_side(struct copy_job *job, const struct copy_side *side)
{
	return side == &job->yours ? &job->sandbox : &job->yours;
}

/* With `base`, the record says what is under way until the last file is there. */
static bool carry_out(struct merge_job *self, struct copy_side *target,
                      const struct object_id *from, const struct object_id *merged,
                      const struct file_changes *writes, const struct object_id *base,
                      struct error *error)
{
	struct store *store = &self->job.store;
	if (base && writes->count > 0) {
		json_object_set_new(store->record, unfinished_key,
		                    json_pack("{ss ss ss ss}", "side", target->name, "from",
		                              from->hex, "to", merged->hex, "base", base->hex));
		if (!store_save(store, error))
			return false;
	}
	struct copy_side *source = other_side(&self->job, target);
	if (writes->count > 0 && !(side_write(target, source, writes, error) &&
	                           (self->skips_disk || copy_job_settle(target, error))))
		return false;
	self->result.written += writes->count;
	if (!base)
		return true;
	json_object_del(store->record, unfinished_key);
	record_set_id(store->record, "base", base);
	return store_save(store, error);
}

static bool merge_to_base(struct merge_job *self, const struct merge_step *step,
                          struct object_id *base, struct error *error)
{
	struct copy_job *job = &self->job;
	struct copy_side *target = step->target, *source = other_side(job, target);
	struct strv *conflicts = &self->result.conflicts;
	struct tree_merge merge = {step->base, target->listing.tree, step->theirs, target->name,
	                           source->name};
	struct object_id merged;
	if (!trees_merge(&job->store.git, &merge, &merged, conflicts, error))
		return false;
	if (conflicts->count > 0 && !self->with_markers)
		return true;

	struct file_changes writes = {0};
	struct strv obstacles = {0};
	bool sound =
		trees_compare(&job->store.git, &merge.ours, &merged, COMPARE_PATHS, &writes, error);
	side_find_obstacles(target, &writes, &obstacles);
	for (size_t i = 0; step->scanned && i < writes.count; i++) {
		if (!json_object_get(step->scanned, writes.items[i].path))
			strv_push(&obstacles, writes.items[i].path);
	}
	if (obstacles.count == 0)
		sound = sound && (!base || hold_back_unmarked(self, step, &writes, base, error)) &&
		        carry_out(self, target, &merge.ours, &merged, &writes, base, error);
	strv_extend(conflicts, strv_items(&obstacles));
	strv_finish(&obstacles);
	file_changes_finish(&writes);
	return sound;
}

bool merge_into(struct merge_job *self, const struct merge_step *step, struct error *error)
{
	struct object_id base = step->theirs;
	return merge_to_base(self, step, step->moves_base ? &base : NULL, error);
}

bool merge_unseen(struct merge_job *self, const struct merge_step *step,
                  const struct file_changes *edits, struct error *error)
{
	return carry_out(self, step->target, &step->base, &step->theirs, edits, &step->theirs,
	                 error);
}

struct copy_side *merge_unfinished_side(struct copy_job *job)
{
	const char *name =
		json_get_string(json_object_get(job->store.record, unfinished_key), "side");
	return !name ? NULL : text_equals(name, job->yours.name) ? &job->yours : &job->sandbox;
}

/* Adds to the step's base the files that the target has as they were to become. */
static bool count_as_written(const struct git *git, struct merge_step *step, struct error *error)
{
	struct file_changes planned = {0}, missing = {0}, written = {0};
	bool compared =
		trees_compare(git, &step->base, &step->theirs, COMPARE_PATHS, &planned, error) &&
		trees_compare(git, &step->target->listing.tree, &step->theirs, COMPARE_PATHS,
	                      &missing, error);
	json_t *differs = json_object();
	for (size_t i = 0; i < missing.count; i++)
		name_set_add(differs, missing.items[i].path);
	for (size_t i = 0; i < planned.count; i++) {
		if (!json_object_get(differs, planned.items[i].path))
			file_changes_add(&written, &planned.items[i]);
	}
	bool edited = compared && tree_edit(git, &step->base, &written, false, error);
	json_decref(differs);
	file_changes_finish(&planned);
	file_changes_finish(&missing);
	file_changes_finish(&written);
	return edited;
}

bool merge_finish_unfinished(struct merge_job *self, struct error *error)
{
	struct copy_job *job = &self->job;
	const json_t *unfinished = json_object_get(job->store.record, unfinished_key);
	struct merge_step step = {merge_unfinished_side(job), record_id(unfinished, "from"),
	                          record_id(unfinished, "to")};
	struct object_id base = record_id(unfinished, "base");
	if (!step.target)
		return true;
	bool with_markers = self->with_markers;
	self->with_markers = false;
	bool finished = (step.target == &job->yours ? copy_job_scan(job, step.target, NULL, error)
	                                            : copy_job_scan_awake(job, NULL, error)) &&
	                count_as_written(&job->store.git, &step, error) &&
	                merge_to_base(self, &step, &base, error);
	self->with_markers = with_markers;
	if (finished ? self->result.conflicts.count == 0
	             : error->kind == ERROR_CANCELLED || error->kind == ERROR_STOPPED ||
	                       error_is_transient(error))
		return finished;
	/*
	 * Later edits are in its way, or a file cannot be written. The merge that follows starts
	 * from the old base, and meets that again only if the files are still so.
	 */
	strv_finish(&self->result.conflicts);
	json_object_del(job->store.record, unfinished_key);
	return store_save(&job->store, error);
}
