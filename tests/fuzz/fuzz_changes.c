/*
 * What is stored of a copy. An input that starts with a brace is its record, and then what git
 * prints: a list of changes, and a patch. Any other is a side's listing, and the checksum cache.
 */
#include <sys/mman.h>
#include <unistd.h>

#include "base/text.h"
#include "client/changes/checkpoints.h"
#include "client/changes/side/listing.h"
#include "client/changes/store/store.h"
#include "harness.h"
#include "screen/rig.h"
#include "stand_ins.h"
#include "tree/checksum_cache.h"
#include "tui/features/review/diff_text.h"

#define LISTING SCRATCH "/listing"

/* Each entry is read, written and read again. */
static void use_listing(struct span contents)
{
	struct side_listing listing, again;
	struct error error;
	write_scratch_file(LISTING, contents);
	listing_load(&listing, LISTING);
	CHECK(listing_folder(&listing, "."));
	for (size_t i = 0; i < listing.count; i++)
		listing_entries(listing.folders[i]);
	listing_find(&listing, "src/main.c");
	CHECK(listing_save(&listing, LISTING, &error));
	listing_load(&again, LISTING);
	CHECK(again.count == listing.count);
	for (size_t i = 0; i < again.count; i++)
		CHECK(listing_entries(again.folders[i])->count ==
		      listing.folders[i]->entries.count);
	listing_finish(&again);
	listing_finish(&listing);
}

/* Damage to the slot, or to those after it, gives a miss and never another checksum. */
static void use_cache(struct span damage)
{
	struct checksum_cache cache = {memfd_create("checksums", 0), "here"};
	struct entry file = {"a", .size = 1, .stamp = 1}, found = file;
	digest_of(span_of("a"), file.checksum);
	checksum_cache_keep(cache, &file);
	off_t end = lseek(cache.fd, 0, SEEK_END);
	CHECK(pwrite(cache.fd, damage.data, damage.length, end - (off_t)damage.length % 97) >= 0);
	CHECK(!checksum_cache_find(cache, &found) || text_equals(found.checksum, file.checksum));
	close(cache.fd);
}

static void on_hunks(void *is_done, const struct error *error, const struct hunk *hunks,
                     size_t count)
{
	struct diff_text diff = {0};
	*(bool *)is_done = true;
	check_outcome(NULL, error);
	diff_text_add_hunks(&diff, hunks, count);
	CHECK(diff.text.length == diff.marks.length);
	for (size_t i = 0; i < diff.count; i++)
		check_lines(diff_text_line(&diff, i));
	diff_text_finish(&diff);
}

static void on_changes(void *is_done, const struct error *error, const struct changes *changes)
{
	*(bool *)is_done = true;
	check_outcome(NULL, error);
}

static void on_checkpoints(void *is_done, const struct error *error, const struct checkpoint *items,
                           size_t count)
{
	*(bool *)is_done = true;
	check_outcome(NULL, error);
	for (size_t i = 0; i < count; i++)
		CHECK(is_printable(items[i].session));
}

static void await(struct rig *rig, bool *is_done)
{
	while (!*is_done)
		loop_run_once(rig->loop);
	*is_done = false;
}

static void use_store(struct span input)
{
	struct rig *rig;
	rig_create((void **)&rig);
	struct change_selection selection = {sandbox_ref_make("local", "web"), {"a"}, {"b"}};
	struct scope *scope = loop_scope(rig->loop);
	struct span record;
	struct store store;
	take_part(&input, &record);
	store_init(&store, &selection.sandbox, NULL);
	write_state_file(store.name, record);
	store_finish(&store);

	bool is_done = false;
	client_list_checkpoints(rig->client, scope, &selection.sandbox, on_checkpoints, &is_done);
	await(rig, &is_done);
	program_outputs = input;
	client_list_changes(rig->client, scope,
	                    &(struct changes_request){selection.sandbox, .to = 1}, on_changes,
	                    &is_done);
	await(rig, &is_done);
	program_outputs = input;
	client_list_hunks(rig->client, scope, &selection, on_hunks, &is_done);
	await(rig, &is_done);
	rig_destroy((void **)&rig);
}

void fuzz_changes(struct span input)
{
	if (span_starts_with(input, "{")) {
		use_store(input);
	} else {
		use_listing(input);
		use_cache(input);
	}
}
