#include "client/transfer/plan.h"

#include <stdlib.h>
#include <string.h>

#include "tree/diff.h"

void plan_finish(struct copy_plan *plan)
{
	manifest_finish(&plan->steps);
	manifest_finish(&plan->closing);
	manifest_finish(&plan->present);
}

/* Only the folders that the source has are looked into, so what rules leave out is never walked. */
static bool find_present(struct copy *copy, const char *path, const struct manifest *source,
                         struct manifest *present, struct error *error)
{
	/* One request lists a whole tree, and spares sending the names of its folders. */
	if (copy->to->sandbox && !copy_has_rules(copy))
		return volume_list(copy->to, path, NULL, present, error);
	struct manifest folders = {0};
	manifest_add(&folders, &(struct entry){"."});
	for (size_t i = 0; i < source->count; i++) {
		if (source->items[i].type == ENTRY_DIRECTORY)
			manifest_add(&folders, &source->items[i]);
	}
	manifest_sort(&folders);
	bool listed = volume_list(copy->to, path, &folders, present, error);
	manifest_finish(&folders);
	return listed;
}

static bool same_attributes(const struct entry_change *change)
{
	return change->before && !change->mode_differs && !change->time_differs;
}

/* Of files that look the same: size and time alone would miss an edit made within the second. */
static bool find_checksums(struct copy *copy, const struct tree_copy *tree,
                           struct manifest_diff diff, struct error *error)
{
	struct entry **ours = xcalloc(2 * diff.after->count + 1, sizeof(*ours)),
		     **theirs = ours + diff.after->count;
	size_t count = 0;
	for (struct entry_change change; manifest_diff_next(&diff, &change);) {
		if (change.kind == CHANGE_UNKNOWN && change.before->type == ENTRY_FILE &&
		    same_attributes(&change)) {
			ours[count] = change.after;
			theirs[count++] = change.before;
		}
	}
	bool found = volume_checksum(copy->from, tree->from, ours, count, error) &&
	             volume_checksum(copy->to, tree->to, theirs, count, error);
	free(ours);
	return found;
}

/* Why `wanted` cannot go where `present` is; or NULL. */
static const char *obstacle(const struct entry *wanted, const struct entry *present)
{
	if (!present)
		return NULL;
	if (present->type == ENTRY_MISSING)
		return "what has its name at the destination cannot be read";
	if (wanted->type == ENTRY_DIRECTORY && present->type != ENTRY_DIRECTORY)
		return "a directory cannot replace what has its name at the destination";
	if (wanted->type != ENTRY_DIRECTORY && present->type == ENTRY_DIRECTORY)
		return "a directory has its name at the destination";
	return NULL;
}

struct planner {
	struct copy *copy;
	struct copy_plan *plan;
	struct manifest folders; /* the size of each is 1 if it has its mode and time already */
	const char *first_replaced;
	size_t replaced;
};

static void plan_folder(struct planner *planner, const struct entry_change *change)
{
	if (planner->copy->to->write_once) {
		manifest_add(&planner->plan->steps, change->after);
		return;
	}
	manifest_add(&planner->folders, change->after)->size = same_attributes(change);
	if (!change->before || (change->before->mode & S_IRWXU) != S_IRWXU)
		manifest_add(&planner->plan->steps, change->after)->mode |= S_IRWXU;
}

static void plan_file(struct planner *planner, const struct entry_change *change)
{
	struct transfer_progress *progress = &planner->copy->progress;
	const struct entry *wanted = change->after;
	if (change->kind == CHANGE_NONE &&
	    (wanted->type == ENTRY_LINK || same_attributes(change))) {
		progress->unchanged_files++;
		return;
	}
	manifest_add(&planner->plan->steps, wanted);
	progress->total_files++;
	progress->total_bytes += wanted->type == ENTRY_FILE ? wanted->size : 0;
	if (change->before && planner->replaced++ == 0)
		planner->first_replaced = wanted->name;
}

static void plan_steps(struct planner *planner, struct manifest_diff diff)
{
	for (struct entry_change change; manifest_diff_next(&diff, &change);) {
		if (change.kind == CHANGE_REMOVED)
			continue;
		const char *reason = obstacle(change.after, change.before);
		if (reason) {
			copy_omit(planner->copy, change.after->name, reason, true);
			manifest_diff_skip(&diff, change.after->name);
		} else if (change.after->type == ENTRY_DIRECTORY) {
			plan_folder(planner, &change);
		} else {
			plan_file(planner, &change);
		}
	}
}

/* Writing in a folder changes its time, so one is set again if anything in it was written. */
static void plan_closing(struct planner *planner, size_t first_sorted_step)
{
	struct copy_plan *plan = planner->plan;
	size_t step = plan->steps.count;
	for (size_t i = planner->folders.count; i-- > 0;) {
		const struct entry *folder = &planner->folders.items[i];
		while (step > first_sorted_step &&
		       manifest_compare(plan->steps.items[step - 1].name, folder->name) >= 0)
			step--;
		const char *next = step < plan->steps.count ? plan->steps.items[step].name : "";
		if (folder->size == 0 || strcmp(next, folder->name) == 0 ||
		    name_is_below(next, folder->name))
			manifest_add(&plan->closing, folder);
	}
}

static void add_top(struct manifest *list, const struct entry *top, unsigned mode)
{
	manifest_add(list, &(struct entry){".", ENTRY_DIRECTORY, .mode = mode,
	                                   .modified_ms = top->modified_ms});
}

bool plan_make(struct copy *copy, const struct tree_copy *tree, const struct manifest *source,
               struct copy_plan *plan, struct error *error)
{
	struct planner planner = {copy, plan};
	struct manifest_diff diff = {&plan->present, source};
	if ((tree->exists && !find_present(copy, tree->to, source, &plan->present, error)) ||
	    !find_checksums(copy, tree, diff, error))
		return false;

	bool closes = !copy->to->write_once;
	unsigned top_mode = tree->top ? tree->top->mode & copy->to->mode_bits : 0;
	if (tree->top)
		add_top(&plan->steps, tree->top, closes ? top_mode | S_IRWXU : top_mode);
	plan_steps(&planner, diff);
	plan_closing(&planner, tree->top ? 1 : 0);
	if (tree->top && closes)
		add_top(&plan->closing, tree->top, top_mode);
	copy->progress.total_known = true;
	manifest_finish(&planner.folders);

	if (!copy->options.keep_existing || planner.replaced == 0)
		return true;
	if (planner.replaced == 1)
		return error_set(error, ERROR_CONFLICT, "this would overwrite %s",
		                 planner.first_replaced);
	return error_set(error, ERROR_CONFLICT, "this would overwrite %zu files, such as %s",
	                 planner.replaced, planner.first_replaced);
}
