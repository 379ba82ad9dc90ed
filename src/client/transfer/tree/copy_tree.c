/* Carries out a plan: small things in bundles, and large files one by one, which can resume. */
#include <stdlib.h>

#include "backend/contents.h"
#include "client/transfer/tree/plan.h"
#include "client/transfer/tree/survey.h"

struct run {
	struct copy *copy;
	const struct tree_copy *tree;
	struct plan plan;
	size_t next_step;
	size_t next_closing;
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

/* The plan says what is written. Whatever else the source has sent is never looked at. */
static bool add_file(struct copy *copy, struct buffer *bundle, const char *name,
                     const struct delivery *delivery)
{
	const struct entry *sent = manifest_find(&delivery->files, name);
	if (!sent || sent->type != ENTRY_FILE) {
		copy_omit(copy, name,
		          sent && sent->type == ENTRY_MISSING && sent->target ? sent->target
		                                                              : "it cannot be read",
		          true);
		return false;
	}
	struct entry file = *sent;
	file.mode &= COPIED_MODE_BITS;
	file.target = NULL;
	bundle_add(bundle, &file, delivery->contents[sent->size]);
	return true;
}

static void add_closing(struct run *run, struct buffer *bundle, uint64_t room)
{
	const struct manifest *closing = &run->plan.closing;
	size_t end = run->next_closing + bundle_fit(closing->items + run->next_closing,
	                                            closing->count - run->next_closing, room);
	while (run->next_closing < end)
		bundle_add(bundle, &closing->items[run->next_closing++], span_of(""));
}

static bool send_bundle(struct run *run, size_t count, struct error *error)
{
	struct copy *copy = run->copy;
	const struct entry *steps = run->plan.steps.items + run->next_step;
	struct delivery delivery = {0};
	struct buffer bundle = {0};
	uint64_t bytes = 0, cost = 0;
	size_t files = 0;
	bool sent = fetch(run, steps, count, &delivery, error);
	for (size_t i = 0; sent && i < count; i++) {
		cost += bundle_cost(&steps[i]);
		if (steps[i].type == ENTRY_FILE) {
			files += add_file(copy, &bundle, steps[i].name, &delivery);
			bytes += steps[i].size;
		} else {
			files += steps[i].type == ENTRY_LINK;
			bundle_add(&bundle, &steps[i], span_of(""));
		}
	}
	buffer_finish(&delivery.bundle);
	manifest_finish(&delivery.files);
	free(delivery.contents);

	if (run->next_step + count == run->plan.steps.count && cost < BUNDLE_TARGET_LENGTH)
		add_closing(run, &bundle, BUNDLE_TARGET_LENGTH - cost);
	sent = sent &&
	       copy->to->operations->unpack(copy->to, run->tree->to, buffer_span(&bundle), error);
	buffer_finish(&bundle);
	copy->progress.partial_bytes = 0;
	if (sent) {
		run->next_step += count;
		copy->progress.done_bytes += bytes;
		copy->progress.done_files += files;
	}
	return sent;
}

static bool send_large_file(struct run *run, struct error *error)
{
	struct copy *copy = run->copy;
	const struct entry *file = &run->plan.steps.items[run->next_step];
	struct location from = {run->tree->from, file->name}, to = {run->tree->to, file->name};
	const struct entry *present = manifest_find(&run->plan.present, file->name);
	if (present && present->type == ENTRY_LINK && copy->to->operations->remove_link &&
	    !copy->to->operations->remove_link(copy->to, to, error))
		return false;

	if (!copy_file(copy, from, to, file, error)) {
		/* What is wrong with this file alone need not hold up the others. */
		if (error->kind != ERROR_NOT_FOUND && error->kind != ERROR_CORRUPT &&
		    error->kind != ERROR_DENIED)
			return false;
		copy_omit(copy, file->name, error->cause, true);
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

	if (copied && copy->failures > 0)
		return error_set(error, ERROR_SYSTEM, "%zu %s not copied", copy->failures,
		                 copy->failures == 1 ? "item was" : "items were");
	return copied;
}
