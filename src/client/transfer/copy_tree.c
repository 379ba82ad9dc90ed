/* Carries out a plan: small things in bundles, and large files one by one, which can resume. */
#include <stdlib.h>
#include <string.h>

#include "backend/contents.h"
#include "client/transfer/plan.h"
#include "client/transfer/source_tree.h"
#include "tree/name.h"

enum {
	/* Each takes requests to find, and so many suggest that nothing can be written. */
	MOST_REFUSALS_BY_SANDBOX = 100
};

struct tree_run {
	struct copy *copy;
	const struct tree_copy *tree;
	struct copy_plan plan;
	size_t next_step;
	size_t next_closing;
	size_t refusals;
	json_t *refused_folders; /* a set of names */
};

/* A bundle on its way to the destination, and where each of the plan's entries lies in it. */
struct outgoing_bundle {
	struct buffer bundle;
	struct bundle_item {
		const struct entry *entry;
		size_t start, end;
	} * items;
	size_t count, capacity;
};

/* What the source sent for a batch of files, by name. Each size is the place in `contents`. */
struct incoming_bundle {
	struct buffer bundle;
	struct manifest files;
	struct span *contents;
	size_t capacity;
};

static bool is_large(const struct entry *entry)
{
	return entry->type == ENTRY_FILE && entry->size > PIECE_MAX_LENGTH;
}

static bool fetch(struct tree_run *run, struct entry *const *steps, size_t count,
                  struct incoming_bundle *incoming, struct error *error)
{
	struct volume *from = run->copy->from;
	struct manifest wanted = {0};
	for (size_t i = 0; i < count; i++) {
		if (steps[i]->type == ENTRY_FILE)
			manifest_add(&wanted, steps[i]);
	}
	bool fetched = wanted.count == 0 || from->operations->pack(from, run->tree->from, &wanted,
	                                                           &incoming->bundle, error);
	manifest_finish(&wanted);

	for (struct span rest = buffer_span(&incoming->bundle); fetched && rest.length > 0;) {
		size_t place = incoming->files.count;
		incoming->contents = xgrow(incoming->contents, &incoming->capacity, place + 1,
		                           sizeof(struct span));
		struct entry file;
		fetched = bundle_next(&rest, &file, &incoming->contents[place], error);
		file.size = place;
		fetched = fetched && manifest_take(&incoming->files, &file, error);
	}
	manifest_sort(&incoming->files);
	return fetched;
}

static void add_item(struct outgoing_bundle *outgoing, const struct entry *planned,
                     const struct entry *entry, struct span contents)
{
	size_t start = outgoing->bundle.length;
	bundle_add(&outgoing->bundle, entry, contents);
	outgoing->items = xgrow(outgoing->items, &outgoing->capacity, outgoing->count + 1,
	                        sizeof(*outgoing->items));
	outgoing->items[outgoing->count++] =
		(struct bundle_item){planned, start, outgoing->bundle.length};
}

/* The plan says what is written. Whatever else the source has sent is never looked at. */
static void add_file(struct copy *copy, struct outgoing_bundle *outgoing,
                     const struct entry *planned, const struct incoming_bundle *incoming)
{
	const struct entry *sent = manifest_find(&incoming->files, planned->name);
	if (!sent || sent->type != ENTRY_FILE) {
		copy_omit(copy, planned->name,
		          sent && sent->type == ENTRY_MISSING && sent->target ? sent->target
		                                                              : "it cannot be read",
		          true);
		copy->progress.done_bytes += planned->size;
		return;
	}
	struct entry file = *sent;
	file.mode &= copy->to->mode_bits;
	file.target = NULL;
	add_item(outgoing, planned, &file, incoming->contents[sent->size]);
}

/* A folder stays writable until it is closed. */
static void add_folder_or_link(const struct copy *copy, struct outgoing_bundle *outgoing,
                               const struct entry *planned)
{
	struct entry entry = *planned;
	if (entry.type == ENTRY_DIRECTORY && !copy->to->write_once)
		entry.mode |= S_IRWXU;
	add_item(outgoing, planned, &entry, span_of(""));
}

static void add_closing(struct tree_run *run, struct outgoing_bundle *outgoing, uint64_t room)
{
	const struct entry_refs *closing = &run->plan.closing;
	struct bundle_budget budget = {room};
	while (run->next_closing < closing->count &&
	       bundle_budget_take(&budget, closing->items[run->next_closing])) {
		const struct entry *folder = closing->items[run->next_closing++];
		add_item(outgoing, folder, folder, span_of(""));
	}
}

/* Whether a failure to write may be one name's alone, and need not hold up the others. */
static bool may_go_on(const struct tree_run *run, const struct error *error)
{
	const struct volume *to = run->copy->to;
	if (to->write_once || (to->sandbox && run->refusals >= MOST_REFUSALS_BY_SANDBOX))
		return false;
	return error->kind == ERROR_DENIED || error->kind == ERROR_NOT_FOUND ||
	       error->kind == ERROR_CONFLICT || error->kind == ERROR_SYSTEM ||
	       error->kind == ERROR_REMOTE;
}

/* Returns false if the destination as a whole is to blame, as when its key was revoked. */
static bool note_refusal(struct tree_run *run, const struct entry *entry, const struct error *error)
{
	struct volume *to = run->copy->to;
	struct entry top;
	if (!to->operations->stat(to, run->tree->to, &top, &(struct error){0}) ||
	    top.type != ENTRY_DIRECTORY)
		return false;
	run->refusals++;
	if (entry->type == ENTRY_DIRECTORY)
		name_set_add(run->refused_folders, entry->name);
	copy_omit(run->copy, entry->name, error->cause, true);
	return true;
}

/* A volume stops at the first entry that it cannot write. Halving finds which one that is. */
static bool write_items(struct tree_run *run, const struct outgoing_bundle *outgoing, size_t first,
                        size_t end, struct error *error)
{
	struct copy *copy = run->copy;
	const struct bundle_item *items = outgoing->items;
	while (first < end && name_set_covers(run->refused_folders, items[first].entry->name))
		first++;
	if (first == end)
		return true;

	struct span part = {outgoing->bundle.data + items[first].start,
	                    items[end - 1].end - items[first].start};
	bool written = copy->to->operations->unpack(copy->to, run->tree->to, part, error);
	copy->progress.partial_bytes = 0;
	if (written) {
		for (size_t i = first; i < end; i++) {
			const struct entry *entry = items[i].entry;
			copy->progress.done_bytes += entry->type == ENTRY_FILE ? entry->size : 0;
			copy->progress.done_files += entry->type != ENTRY_DIRECTORY;
		}
		return true;
	}
	if (!may_go_on(run, error))
		return false;
	size_t middle = first + (end - first) / 2;
	return middle == first ? note_refusal(run, items[first].entry, error)
	                       : write_items(run, outgoing, first, middle, error) &&
	                                 write_items(run, outgoing, middle, end, error);
}

static bool send_bundle(struct tree_run *run, struct bundle_budget budget, struct error *error)
{
	size_t count = budget.count;
	struct entry *const *steps = count > 0 ? run->plan.steps.items + run->next_step : NULL;
	struct incoming_bundle incoming = {0};
	struct outgoing_bundle outgoing = {0};
	bool sent = fetch(run, steps, count, &incoming, error);
	for (size_t i = 0; sent && i < count; i++) {
		if (steps[i]->type == ENTRY_FILE)
			add_file(run->copy, &outgoing, steps[i], &incoming);
		else
			add_folder_or_link(run->copy, &outgoing, steps[i]);
	}
	buffer_finish(&incoming.bundle);
	manifest_finish(&incoming.files);
	free(incoming.contents);

	if (run->next_step + count == run->plan.steps.count && budget.room > 0)
		add_closing(run, &outgoing, budget.room);
	sent = sent && write_items(run, &outgoing, 0, outgoing.count, error);
	buffer_finish(&outgoing.bundle);
	free(outgoing.items);
	if (sent)
		run->next_step += count;
	return sent;
}

static bool copy_large_file(struct tree_run *run, const struct entry *file, struct error *error)
{
	struct copy *copy = run->copy;
	struct location from = {run->tree->from, file->name}, to = {run->tree->to, file->name};
	if (entry_refs_find(&run->plan.over_links, file->name) &&
	    !copy->to->operations->remove(copy->to, to, error))
		return false;
	return copy_file(copy, from, to, file, false, error);
}

static bool send_large_file(struct tree_run *run, struct error *error)
{
	const struct entry *file = run->plan.steps.items[run->next_step];
	if (!name_set_covers(run->refused_folders, file->name) &&
	    !copy_large_file(run, file, error)) {
		/* The file has gone, keeps changing or is barred: a tar can do without it too. */
		if (error->kind == ERROR_NOT_FOUND || error->kind == ERROR_CORRUPT ||
		    error->kind == ERROR_DENIED)
			copy_omit(run->copy, file->name, error->cause, true);
		else if (!may_go_on(run, error) || !note_refusal(run, file, error))
			return false;
	}
	run->next_step++;
	return true;
}

static bool take_next_steps(struct tree_run *run, struct error *error)
{
	const struct entry_refs *steps = &run->plan.steps;
	if (run->next_step < steps->count && is_large(steps->items[run->next_step]))
		return send_large_file(run, error);
	struct bundle_budget budget = {BUNDLE_TARGET_LENGTH};
	for (size_t i = run->next_step; i < steps->count; i++) {
		if (is_large(steps->items[i]) || !bundle_budget_take(&budget, steps->items[i]))
			break;
	}
	return send_bundle(run, budget, error);
}

static void note_what_is_left(struct tree_run *run)
{
	struct copy *copy = run->copy;
	for (size_t i = run->next_step; i < run->plan.steps.count; i++) {
		if (run->plan.steps.items[i]->type != ENTRY_DIRECTORY)
			copy_omit(copy, run->plan.steps.items[i]->name,
			          "the copy stopped before it was confirmed", true);
	}
}

bool copy_tree(struct copy *copy, const struct tree_copy *tree, struct error *error)
{
	struct tree_run run = {copy, tree, .refused_folders = json_object()};
	struct manifest source = {0};
	struct entry_refs listed = {0};
	bool planned = tree->chosen || source_tree_list(copy, tree->from, &source, error);
	entry_refs_add_all(&listed, &source);
	planned = planned &&
	          plan_make(copy, tree, tree->chosen ? tree->chosen : &listed, &run.plan, error);
	entry_refs_finish(&listed);

	bool copied = planned;
	while (copied &&
	       (run.next_step < run.plan.steps.count || run.next_closing < run.plan.closing.count))
		copied = take_next_steps(&run, error);
	if (planned && !copied && error->kind != ERROR_CANCELLED)
		note_what_is_left(&run);
	plan_finish(&run.plan);
	manifest_finish(&source);
	json_decref(run.refused_folders);

	/* A tar that lacks files is never finished, so that it cannot pass for a whole one. */
	if (copied && (copy->failures == 0 || !copy->to->write_once))
		copied = copy->to->operations->finish(copy->to, tree->to, error);
	if (copied && copy->failures > 0)
		return error_set(error, ERROR_SYSTEM, "%zu %s not copied", copy->failures,
		                 copy->failures == 1 ? "item was" : "items were");
	return copied;
}
