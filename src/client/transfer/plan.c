#include "client/transfer/plan.h"

#include <stdlib.h>

#include "tree/diff.h"

enum {
	/* The destination of a larger tree is listed in parts, of about this many entries. */
	PART_ENTRIES = 32 * 1024
};

/* What the destination has under the name of one of the source's entries, and what follows. */
struct presence {
	enum entry_type type;
	bool is_there, same_contents, same_attributes, is_writable;
	bool is_step, is_omitted;
};

struct planner {
	struct copy *copy;
	const struct tree_copy *tree;
	const struct entry_refs *source;
	struct presence *present; /* one for each of `source` */
	struct copy_plan *plan;
	const char *first_replaced;
	size_t replaced;
};

void plan_finish(struct copy_plan *plan)
{
	entry_refs_finish(&plan->steps);
	entry_refs_finish(&plan->closing);
	entry_refs_finish(&plan->over_links);
}

/* NULL for a name that the source lacks. */
static struct presence *presence_of(const struct planner *planner, const char *name)
{
	struct entry **place = entry_refs_find(planner->source, name);
	return place ? &planner->present[place - planner->source->items] : NULL;
}

/* Size and time alone would miss an edit made within the second. */
static bool compare_checksums(struct planner *planner, const struct entry_refs *ours,
                              const struct entry_refs *theirs, struct error *error)
{
	const struct copy *copy = planner->copy;
	if (!volume_checksum(copy->from, planner->tree->from, ours->items, ours->count, error) ||
	    !volume_checksum(copy->to, planner->tree->to, theirs->items, theirs->count, error))
		return false;
	for (size_t i = 0; i < ours->count; i++)
		presence_of(planner, ours->items[i]->name)->same_contents =
			entry_compare(theirs->items[i], ours->items[i]).kind == CHANGE_NONE;
	return true;
}

/* Compares what the destination has in `folders`, or with NULL in the whole tree. */
static bool look_into(struct planner *planner, const struct manifest *folders, struct error *error)
{
	struct manifest listing = {0};
	struct entry_refs ours = {0}, theirs = {0}; /* files that look the same */
	bool looked = volume_list(planner->copy->to, planner->tree->to, folders, &listing, error);
	for (size_t i = 0; looked && i < listing.count; i++) {
		struct entry *there = &listing.items[i];
		struct presence *presence = presence_of(planner, there->name);
		if (!presence || presence->is_there)
			continue;
		struct entry_change change =
			entry_compare(there, planner->source->items[presence - planner->present]);
		*presence = (struct presence){
			.type = there->type,
			.is_there = true,
			.same_contents = change.kind == CHANGE_NONE,
			.same_attributes = !change.mode_differs && !change.time_differs,
			.is_writable = (there->mode & S_IRWXU) == S_IRWXU,
		};
		if (change.kind == CHANGE_UNKNOWN && there->type == ENTRY_FILE &&
		    presence->same_attributes) {
			entry_refs_add(&ours, change.after);
			entry_refs_add(&theirs, there);
		}
	}
	looked = looked && compare_checksums(planner, &ours, &theirs, error);
	entry_refs_finish(&ours);
	entry_refs_finish(&theirs);
	manifest_finish(&listing);
	return looked;
}

/* Only the folders that the source has are looked into, so what rules leave out is never walked. */
static bool find_present(struct planner *planner, struct error *error)
{
	const struct entry_refs *source = planner->source;
	/* One request lists a whole tree, and spares sending the names of its folders. */
	if (planner->copy->to->sandbox && !copy_has_rules(planner->copy) &&
	    source->count <= PART_ENTRIES)
		return look_into(planner, NULL, error);
	struct manifest folders = {0};
	manifest_add(&folders, &(struct entry){"."});
	bool looked = true;
	for (size_t first = 0; looked && first < source->count; first += PART_ENTRIES) {
		for (size_t i = first; i < source->count && i < first + PART_ENTRIES; i++) {
			if (source->items[i]->type == ENTRY_DIRECTORY)
				manifest_add(&folders, &(struct entry){source->items[i]->name});
		}
		manifest_sort(&folders);
		looked = folders.count == 0 || look_into(planner, &folders, error);
		manifest_finish(&folders);
	}
	manifest_finish(&folders);
	return looked;
}

/* Why `wanted` cannot go in its place; or NULL. */
static const char *obstacle(const struct entry *wanted, const struct presence *present)
{
	if (!present->is_there)
		return NULL;
	if (present->type == ENTRY_MISSING)
		return "what has its name at the destination cannot be read";
	if (wanted->type == ENTRY_DIRECTORY && present->type != ENTRY_DIRECTORY)
		return "a directory cannot replace what has its name at the destination";
	if (wanted->type != ENTRY_DIRECTORY && present->type == ENTRY_DIRECTORY)
		return "a directory has its name at the destination";
	return NULL;
}

/* Counts a file or a link, and returns whether it has to be written. */
static bool plan_file(struct planner *planner, struct entry *wanted, const struct presence *present)
{
	struct transfer_progress *progress = &planner->copy->progress;
	if (present->same_contents && (wanted->type == ENTRY_LINK || present->same_attributes)) {
		progress->unchanged_files++;
		return false;
	}
	progress->total_files++;
	progress->total_bytes += wanted->type == ENTRY_FILE ? wanted->size : 0;
	if (present->is_there && planner->replaced++ == 0)
		planner->first_replaced = wanted->name;
	if (present->type == ENTRY_LINK)
		entry_refs_add(&planner->plan->over_links, wanted);
	return true;
}

static void plan_steps(struct planner *planner)
{
	const char *omitted = NULL;
	for (size_t i = 0; i < planner->source->count; i++) {
		struct entry *wanted = planner->source->items[i];
		struct presence *present = &planner->present[i];
		const char *reason = obstacle(wanted, present);
		if (omitted && name_is_below(wanted->name, omitted)) {
			present->is_omitted = true;
		} else if (reason) {
			copy_omit(planner->copy, wanted->name, reason, true);
			present->is_omitted = true;
			omitted = wanted->name;
		} else if (wanted->type == ENTRY_DIRECTORY) {
			present->is_step = planner->copy->to->write_once || !present->is_writable;
		} else {
			present->is_step = plan_file(planner, wanted, present);
		}
		if (present->is_step)
			entry_refs_add(&planner->plan->steps, wanted);
	}
}

/* Writing in a folder changes its time, so one is set again if anything in it was written. */
static void plan_closing(struct planner *planner)
{
	const char *next_step = "";
	for (size_t i = planner->source->count; i-- > 0;) {
		struct entry *wanted = planner->source->items[i];
		const struct presence *present = &planner->present[i];
		if (wanted->type == ENTRY_DIRECTORY && !present->is_omitted &&
		    (present->is_step || !present->same_attributes ||
		     name_is_below(next_step, wanted->name)))
			entry_refs_add(&planner->plan->closing, wanted);
		if (present->is_step)
			next_step = wanted->name;
	}
	if (planner->tree->top)
		entry_refs_add(&planner->plan->closing, &planner->plan->top);
}

static bool check_replaced(const struct planner *planner, struct error *error)
{
	if (!planner->copy->options.keep_existing || planner->replaced == 0)
		return true;
	if (planner->replaced == 1)
		return error_set(error, ERROR_CONFLICT, "this would overwrite %s",
		                 planner->first_replaced);
	return error_set(error, ERROR_CONFLICT, "this would overwrite %zu files, such as %s",
	                 planner->replaced, planner->first_replaced);
}

bool plan_make(struct copy *copy, const struct tree_copy *tree, const struct entry_refs *source,
               struct copy_plan *plan, struct error *error)
{
	struct planner planner = {copy, tree, source,
	                          xcalloc(source->count, sizeof(struct presence)), plan};
	bool looked = !tree->exists || find_present(&planner, error);
	if (looked) {
		if (tree->top) {
			plan->top = (struct entry){".", ENTRY_DIRECTORY,
			                           .mode = tree->top->mode & copy->to->mode_bits,
			                           .modified_ms = tree->top->modified_ms};
			entry_refs_add(&plan->steps, &plan->top);
		}
		plan_steps(&planner);
		if (!copy->to->write_once)
			plan_closing(&planner);
		copy->progress.total_known = true;
	}
	free(planner.present);
	return looked && check_replaced(&planner, error);
}
