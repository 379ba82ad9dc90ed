/* Carries out a plan: small things in bundles, and large files one by one, which can resume. */
#include <stdlib.h>

#include "backend/contents.h"
#include "base/paths.h"
#include "client/transfer/tree/plan.h"
#include "client/transfer/tree/survey.h"

enum {
	/* Each takes requests to find, and so many suggest that nothing can be written. */
	MOST_REFUSALS_BY_SANDBOX = 100
};

struct run {
	struct copy *copy;
	const struct tree_copy *tree;
	struct plan plan;
	size_t next_step;
	size_t next_closing;
	size_t refusals;
	struct strv refused_folders;
};

/* A bundle on its way to the destination, and where each of the plan's entries lies in it. */
struct shipment {
	struct buffer bundle;
	struct item {
		const struct entry *entry;
		size_t start, end;
	} * items;
	size_t count, capacity;
};

/* What the source sent for a batch of files, by name. Each size is the place in `contents`. */
struct delivery {
	struct buffer bundle;
	struct manifest files;
	struct span *contents;
	size_t capacity;
};

static bool is_large(const struct entry *entry)
{
	return entry->type == ENTRY_FILE && entry->size > PIECE_MAX_LENGTH;
}

static bool fetch(struct run *run, const struct entry *steps, size_t count,
                  struct delivery *delivery, struct error *error)
{
	struct volume *from = run->copy->from;
	struct manifest wanted = {0};
	for (size_t i = 0; i < count; i++) {
		if (steps[i].type == ENTRY_FILE)
			manifest_add(&wanted, &steps[i]);
	}
	bool fetched = wanted.count == 0 || from->operations->pack(from, run->tree->from, &wanted,
	                                                           &delivery->bundle, error);
	manifest_finish(&wanted);

	for (struct span rest = buffer_span(&delivery->bundle); fetched && rest.length > 0;) {
		size_t place = delivery->files.count;
		delivery->contents = xgrow(delivery->contents, &delivery->capacity, place + 1,
		                           sizeof(struct span));
		struct entry file;
		fetched = bundle_next(&rest, &file, &delivery->contents[place], error);
		file.size = place;
		fetched = fetched && manifest_take(&delivery->files, &file, error);
	}
	manifest_sort(&delivery->files);
	return fetched;
}

static void add_item(struct shipment *shipment, const struct entry *planned,
                     const struct entry *entry, struct span contents)
{
	size_t start = shipment->bundle.length;
	bundle_add(&shipment->bundle, entry, contents);
	shipment->items = xgrow(shipment->items, &shipment->capacity, shipment->count + 1,
	                        sizeof(*shipment->items));
	shipment->items[shipment->count++] = (struct item){planned, start, shipment->bundle.length};
}

/* The plan says what is written. Whatever else the source has sent is never looked at. */
static void add_file(struct copy *copy, struct shipment *shipment, const struct entry *planned,
                     const struct delivery *delivery)
{
	const struct entry *sent = manifest_find(&delivery->files, planned->name);
	if (!sent || sent->type != ENTRY_FILE) {
		copy_omit(copy, planned->name,
		          sent && sent->type == ENTRY_MISSING && sent->target ? sent->target
		                                                              : "it cannot be read",
		          true);
		copy->progress.done_bytes += planned->size;
		return;
	}
	struct entry file = *sent;
	file.mode &= COPIED_MODE_BITS;
	file.target = NULL;
	add_item(shipment, planned, &file, delivery->contents[sent->size]);
}

static void add_closing(struct run *run, struct shipment *shipment, uint64_t room)
{
	const struct manifest *closing = &run->plan.closing;
	size_t end = run->next_closing + bundle_fit(closing->items + run->next_closing,
	                                            closing->count - run->next_closing, room);
	for (; run->next_closing < end; run->next_closing++) {
		const struct entry *folder = &closing->items[run->next_closing];
		add_item(shipment, folder, folder, span_of(""));
	}
}

/* Whether a failure to write may be one name's alone, and need not hold up the others. */
static bool may_go_on(const struct run *run, const struct error *error)
{
	const struct volume *to = run->copy->to;
	if (to->write_once || (to->sandbox && run->refusals >= MOST_REFUSALS_BY_SANDBOX))
		return false;
	return error->kind == ERROR_DENIED || error->kind == ERROR_NOT_FOUND ||
	       error->kind == ERROR_CONFLICT || error->kind == ERROR_SYSTEM ||
	       error->kind == ERROR_REMOTE;
}

/* Returns false if the destination as a whole is to blame, as when its key was revoked. */
static bool note_refusal(struct run *run, const struct entry *entry, const struct error *error)
{
	struct volume *to = run->copy->to;
	struct entry top;
	if (!to->operations->stat(to, run->tree->to, &top, &(struct error){0}) ||
	    top.type != ENTRY_DIRECTORY)
		return false;
	run->refusals++;
	if (entry->type == ENTRY_DIRECTORY)
		strv_push(&run->refused_folders, entry->name);
	copy_omit(run->copy, entry->name, error->cause, true);
	return true;
}

static bool is_in_refused_folder(const struct run *run, const struct entry *entry)
{
	for (size_t i = 0; i < run->refused_folders.count; i++) {
		if (path_within(entry->name, run->refused_folders.items[i]))
			return true;
	}
	return false;
}

/* A volume stops at the first entry that it cannot write. Halving finds which one that is. */
static bool ship(struct run *run, const struct shipment *shipment, size_t first, size_t end,
                 struct error *error)
{
	struct copy *copy = run->copy;
	const struct item *items = shipment->items;
	while (first < end && is_in_refused_folder(run, items[first].entry))
		first++;
	if (first == end)
		return true;

	struct span part = {shipment->bundle.data + items[first].start,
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
	                       : ship(run, shipment, first, middle, error) &&
	                                 ship(run, shipment, middle, end, error);
}

static bool send_bundle(struct run *run, size_t count, struct error *error)
{
	const struct entry *steps = run->plan.steps.items + run->next_step;
	struct delivery delivery = {0};
	struct shipment shipment = {0};
	uint64_t cost = 0;
	bool sent = fetch(run, steps, count, &delivery, error);
	for (size_t i = 0; sent && i < count; i++) {
		cost += bundle_cost(&steps[i]);
		if (steps[i].type == ENTRY_FILE)
			add_file(run->copy, &shipment, &steps[i], &delivery);
		else
			add_item(&shipment, &steps[i], &steps[i], span_of(""));
	}
	buffer_finish(&delivery.bundle);
	manifest_finish(&delivery.files);
	free(delivery.contents);

	if (run->next_step + count == run->plan.steps.count && cost < BUNDLE_TARGET_LENGTH)
		add_closing(run, &shipment, BUNDLE_TARGET_LENGTH - cost);
	sent = sent && ship(run, &shipment, 0, shipment.count, error);
	buffer_finish(&shipment.bundle);
	free(shipment.items);
	if (sent)
		run->next_step += count;
	return sent;
}

static bool copy_large_file(struct run *run, const struct entry *file, struct error *error)
{
	struct copy *copy = run->copy;
	struct location from = {run->tree->from, file->name}, to = {run->tree->to, file->name};
	const struct entry *present = manifest_find(&run->plan.present, file->name);
	if (present && present->type == ENTRY_LINK && copy->to->operations->remove_link &&
	    !copy->to->operations->remove_link(copy->to, to, error))
		return false;
	return copy_file(copy, from, to, file, error);
}

static bool send_large_file(struct run *run, struct error *error)
{
	const struct entry *file = &run->plan.steps.items[run->next_step];
	if (!is_in_refused_folder(run, file) && !copy_large_file(run, file, error)) {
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

static bool take_next_steps(struct run *run, struct error *error)
{
	const struct entry *steps = run->plan.steps.items + run->next_step;
	size_t fitting = bundle_fit(steps, run->plan.steps.count - run->next_step,
	                            BUNDLE_TARGET_LENGTH),
	       count = 0;
	while (count < fitting && !is_large(&steps[count]))
		count++;
	return count == 0 && fitting > 0 ? send_large_file(run, error)
	                                 : send_bundle(run, count, error);
}

static void note_what_is_left(struct run *run)
{
	struct copy *copy = run->copy;
	for (size_t i = run->next_step; i < run->plan.steps.count; i++) {
		if (run->plan.steps.items[i].type != ENTRY_DIRECTORY)
			copy_omit(copy, run->plan.steps.items[i].name,
			          "the copy stopped before it was confirmed", true);
	}
}

bool copy_tree(struct copy *copy, const struct tree_copy *tree, struct error *error)
{
	struct run run = {copy, tree};
	struct manifest source = {0};
	bool planned = survey_source(copy, tree->from, &source, error) &&
	               plan_make(copy, tree, &source, &run.plan, error);
	manifest_finish(&source);

	bool copied = planned;
	while (copied &&
	       (run.next_step < run.plan.steps.count || run.next_closing < run.plan.closing.count))
		copied = take_next_steps(&run, error);
	if (planned && !copied && error->kind != ERROR_CANCELLED)
		note_what_is_left(&run);
	plan_finish(&run.plan);
	strv_finish(&run.refused_folders);

	if (copied && copy->failures > 0)
		return error_set(error, ERROR_SYSTEM, "%zu %s not copied", copy->failures,
		                 copy->failures == 1 ? "item was" : "items were");
	return copied;
}
