#include "client/transfer/plan.h"

#include <string.h>

#include "base/text.h"

void plan_finish(struct copy_plan *plan)
{
	manifest_finish(&plan->steps);
	manifest_finish(&plan->closing);
	manifest_finish(&plan->present);
}

/* To the second, which is all that a bridge keeps. */
static bool same_attributes(const struct entry *left, const struct entry *right)
{
	return (left->mode & COPIED_MODE_BITS) == (right->mode & COPIED_MODE_BITS) &&
	       entry_time(left->modified_ms).tv_sec == entry_time(right->modified_ms).tv_sec;
}

static bool looks_the_same(const struct entry *wanted, const struct entry *present)
{
	return present && wanted->type == ENTRY_FILE && present->type == ENTRY_FILE &&
	       wanted->size == present->size && same_attributes(wanted, present);
}

static bool find_present(struct volume *volume, const char *path, const struct manifest *wanted,
                         struct manifest *present, struct error *error)
{
	if (volume->operations->look_up)
		return volume->operations->look_up(volume, path, wanted, present, error);
	return volume->operations->list_tree(volume, path, present, error);
}

/* Size and time alone would miss an edit that was made within the second. */
static bool find_unchanged(struct copy *copy, const struct tree_copy *tree,
                           const struct manifest *source, const struct copy_plan *plan,
                           struct manifest *unchanged, struct error *error)
{
	struct manifest ours = {0}, theirs = {0};
	for (size_t i = 0; i < source->count; i++) {
		const struct entry *wanted = &source->items[i];
		if (!looks_the_same(wanted, manifest_find(&plan->present, wanted->name)))
			continue;
		manifest_add(&ours, &(struct entry){.name = wanted->name});
		manifest_add(&theirs, &(struct entry){.name = wanted->name});
	}
	bool compared =
		ours.count == 0 ||
		(copy->from->operations->checksum_files(copy->from, tree->from, &ours, error) &&
	         copy->to->operations->checksum_files(copy->to, tree->to, &theirs, error));
	for (size_t i = 0; compared && i < ours.count; i++) {
		if (ours.items[i].checksum[0] &&
		    strcmp(ours.items[i].checksum, theirs.items[i].checksum) == 0)
			manifest_add(unchanged, &ours.items[i]);
	}
	manifest_finish(&ours);
	manifest_finish(&theirs);
	return compared;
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
	struct manifest unchanged;
	struct manifest folders;
	const char *first_replaced;
	size_t replaced;
};

static void plan_folder(struct planner *planner, const struct entry *wanted,
                        const struct entry *present)
{
	if (planner->copy->to->write_once) {
		manifest_add(&planner->plan->steps, wanted);
		return;
	}
	manifest_add(&planner->folders, wanted);
	if (!present || (present->mode & S_IRWXU) != S_IRWXU)
		manifest_add(&planner->plan->steps, wanted)->mode |= S_IRWXU;
}

static void plan_file(struct planner *planner, const struct entry *wanted,
                      const struct entry *present)
{
	struct transfer_progress *progress = &planner->copy->progress;
	bool same_link = present && wanted->type == ENTRY_LINK && present->type == ENTRY_LINK &&
	                 text_equals(wanted->target, present->target);
	if (same_link || manifest_find(&planner->unchanged, wanted->name)) {
		progress->unchanged_files++;
		return;
	}
	manifest_add(&planner->plan->steps, wanted);
	progress->total_files++;
	progress->total_bytes += wanted->type == ENTRY_FILE ? wanted->size : 0;
	if (present && planner->replaced++ == 0)
		planner->first_replaced = wanted->name;
}

static void plan_steps(struct planner *planner, const struct manifest *source)
{
	for (size_t i = 0; i < source->count;) {
		const struct entry *wanted = &source->items[i++];
		const struct entry *present = manifest_find(&planner->plan->present, wanted->name);
		const char *reason = obstacle(wanted, present);
		if (reason) {
			copy_omit(planner->copy, wanted->name, reason, true);
			while (i < source->count &&
			       name_is_below(source->items[i].name, wanted->name))
				i++;
		} else if (wanted->type == ENTRY_DIRECTORY) {
			plan_folder(planner, wanted, present);
		} else {
			plan_file(planner, wanted, present);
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
		const struct entry *present = manifest_find(&plan->present, folder->name);
		if (!present || !same_attributes(folder, present) ||
		    strcmp(next, folder->name) == 0 || name_is_below(next, folder->name))
			manifest_add(&plan->closing, folder);
	}
}

static void add_top(struct manifest *list, const struct entry *top, unsigned extra_mode)
{
	struct entry folder = {.name = ".",
	                       .type = ENTRY_DIRECTORY,
	                       .mode = (top->mode & COPIED_MODE_BITS) | extra_mode,
	                       .modified_ms = top->modified_ms};
	manifest_add(list, &folder);
}

bool plan_make(struct copy *copy, const struct tree_copy *tree, const struct manifest *source,
               struct copy_plan *plan, struct error *error)
{
	struct planner planner = {copy, plan};
	if ((tree->exists && !find_present(copy->to, tree->to, source, &plan->present, error)) ||
	    !find_unchanged(copy, tree, source, plan, &planner.unchanged, error))
		return false;

	bool closes = !copy->to->write_once;
	if (tree->top)
		add_top(&plan->steps, tree->top, closes ? S_IRWXU : 0);
	plan_steps(&planner, source);
	plan_closing(&planner, tree->top ? 1 : 0);
	if (tree->top && closes)
		add_top(&plan->closing, tree->top, 0);
	copy->progress.total_known = true;
	manifest_finish(&planner.unchanged);
	manifest_finish(&planner.folders);

	if (!copy->options.keep_existing || planner.replaced == 0)
		return true;
	if (planner.replaced == 1)
		return error_set(error, ERROR_CONFLICT, "this would overwrite %s",
		                 planner.first_replaced);
	return error_set(error, ERROR_CONFLICT, "this would overwrite %zu files, such as %s",
	                 planner.replaced, planner.first_replaced);
}
