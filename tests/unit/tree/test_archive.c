#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "support/unit.h"
#include "tree/bundle.h"
#include "tree/removal.h"
#include "tree/tar.h"
#include "tree/walk.h"

/* A folder of its own, holding the folders "in" and "outside", and "in" open as the root. */
struct ground {
	char path[32];
	struct root *root;
};

static bool is_cancelled(const void *context)
{
	return false;
}

static bool remove_all(const char *path)
{
	return remove_recursively(path, is_cancelled, NULL, &(struct error){0});
}

static int set_up(void **state)
{
	struct ground *ground = xmalloc(sizeof(*ground));
	*ground = (struct ground){"/tmp/archive-XXXXXX"};
	*state = ground;
	struct error error;
	if (!mkdtemp(ground->path) || chdir(ground->path) != 0 || mkdir("outside", S_IRWXU) != 0)
		return -1;
	ground->root = root_open("in", true, &error);
	return ground->root ? 0 : -1;
}

static int tear_down(void **state)
{
	struct ground *ground = *state;
	root_close(ground->root);
	bool removed = chdir("/") == 0 && remove_all(ground->path);
	free(ground);
	return removed ? 0 : -1;
}

static bool put(void **state, enum entry_type type, const char *name, const char *text)
{
	struct entry entry = {(char *)name, type, .mode = 07755, .target = (char *)text};
	struct error error;
	return root_put(((struct ground *)*state)->root, &entry, span_of(text), &error);
}

static size_t count_below(const char *path)
{
	struct error error;
	struct walk *walk = walk_open(path, true, &error);
	assert_non_null(walk);
	size_t count = 0;
	for (struct entry entry; walk_next(walk, &entry, &error) == WALK_ENTRY; count++)
		entry_finish(&entry);
	walk_close(walk);
	return count;
}

TEST(a_folder_sorts_with_what_it_holds)
{
	static const char *const order[] = {"a", "a/b", "a/b/c", "a b", "a.txt", "\xff"};
	struct manifest manifest = {0};
	for (size_t i = COUNT_OF(order); i-- > 0;)
		manifest_add(&manifest, &(struct entry){.name = (char *)order[i]});
	manifest_sort(&manifest);
	for (size_t i = 0; i < COUNT_OF(order); i++)
		assert_ptr_equal(manifest_find(&manifest, order[i]), &manifest.items[i]);
	manifest_finish(&manifest);
}

TEST(only_names_that_stay_below_are_contained)
{
	static const char *const good[] = {"a", "...", "..a/b..", ".a/.b"};
	static const char *const bad[] = {"",     ".",      "..",  "/a",  "a/",
	                                  "a//b", "a/../b", "./a", "a/.."};
	for (size_t i = 0; i < COUNT_OF(good); i++)
		assert_true(name_is_contained(good[i]));
	for (size_t i = 0; i < COUNT_OF(bad); i++)
		assert_false(name_is_contained(bad[i]));
}

TEST(no_order_of_links_folders_and_files_writes_outside)
{
	static const char *const names[] = {"a",        "b", "a/b", "a/a", "b/a/b", "../outside/x",
	                                    "a/../../x"};
	static const char *const targets[] = {"../outside", "../../outside", "../outside/x", "a",
	                                      ".."};
	static const enum entry_type types[] = {ENTRY_FILE, ENTRY_DIRECTORY, ENTRY_LINK,
	                                        ENTRY_LINK};
	struct ground *ground = *state;
	uint64_t seed = 1;
	size_t written = 0;
	for (int round = 0; round < 60; round++) {
		for (int step = 0; step < 10; step++)
			written += put(state, types[rng_below(&seed, COUNT_OF(types))],
			               names[rng_below(&seed, COUNT_OF(names))],
			               targets[rng_below(&seed, COUNT_OF(targets))]);
		root_close(ground->root);
		assert_true(remove_all("in"));
		assert_int_equal(count_below("."), 1);
		struct error error;
		ground->root = root_open("in", true, &error);
	}
	assert_true(written > 100);
}

TEST(setuid_setgid_and_sticky_are_dropped)
{
	assert_true(put(state, ENTRY_FILE, "file", ""));
	assert_true(put(state, ENTRY_DIRECTORY, "folder", ""));
	struct stat status;
	assert_int_equal(stat("in/file", &status), 0);
	assert_int_equal(status.st_mode & ALLPERMS, 0755);
	assert_int_equal(stat("in/folder", &status), 0);
	assert_int_equal(status.st_mode & ALLPERMS, 0755);
}

TEST(deleting_a_folder_spares_what_its_links_lead_to)
{
	assert_int_equal(symlink("nowhere", "outside/kept"), 0);
	assert_true(put(state, ENTRY_DIRECTORY, "folder", ""));
	assert_true(put(state, ENTRY_LINK, "folder/link", "../../outside"));
	assert_false(remove_all("in/folder/.."));
	assert_true(remove_all("in/folder"));
	assert_int_equal(count_below("in"), 0);
	assert_int_equal(count_below("outside"), 1);
}

TEST(a_rename_never_replaces)
{
	assert_true(put(state, ENTRY_FILE, "a", "") && put(state, ENTRY_FILE, "b", ""));
	assert_false(rename_to_free_path("in/a", "in/b"));
	assert_true(rename_to_free_path("in/a", "in/c"));
	assert_int_equal(count_below("in"), 2);
}

TEST(a_damaged_bundle_never_yields_other_contents)
{
	struct buffer bundle = {0};
	bundle_add(&bundle, &(struct entry){"one", ENTRY_FILE}, span_of("contents"));
	bundle_add(&bundle, &(struct entry){"two", ENTRY_FILE}, span_of("contents"));
	uint64_t seed = 2;
	size_t accepted = 0;
	for (int round = 0; round < 2000; round++) {
		char *damaged = xstrndup(bundle.data, bundle.length);
		damaged[rng_below(&seed, bundle.length)] = (char)rng_next(&seed);
		struct span rest = {damaged, bundle.length - rng_below(&seed, 3)}, contents;
		struct entry entry;
		struct error error;
		while (rest.length > 0 && bundle_next(&rest, &entry, &contents, &error)) {
			if (entry.type == ENTRY_FILE && bundle_verify(&entry, contents, &error)) {
				assert_true(span_equals(contents, "contents"));
				accepted++;
			}
			entry_finish(&entry);
		}
		free(damaged);
	}
	assert_true(accepted > 0);
	buffer_finish(&bundle);
}

static bool collect(void *context, struct span bytes, struct error *error)
{
	buffer_append_span(context, bytes);
	return true;
}

static void write_tar(enum tar_flavour flavour, const char *name, struct buffer *tar)
{
	struct tar_writer *writer = tar_writer_create(flavour, collect, tar, &(struct error){0});
	struct entry file = {.type = ENTRY_FILE, .size = 5, .mode = 0640};
	struct error error;
	assert_true(tar_write_header(writer, name, &file, &error) &&
	            tar_write_bytes(writer, span_of("bytes"), &error));
	assert_true(tar_write_header(writer, "link",
	                             &(struct entry){.type = ENTRY_LINK, .target = (char *)name},
	                             &error));
	assert_true(tar_write_end(writer, &error));
	tar_writer_destroy(writer);
}

TEST(a_tar_keeps_the_bytes_of_any_name)
{
	uint64_t seed = 3;
	for (int round = 0; round < 200; round++) {
		char name[256] = "e\xcc\x81";
		size_t length = 3 + rng_below(&seed, 250) * (size_t)(round % 3 > 0);
		for (size_t i = 3; i < length; i++)
			name[i] = (char)('0' + rng_below(&seed, round % 3 == 1 ? 75 : 208));
		struct buffer tar = {0};
		write_tar(round % 2 ? TAR_COMPACT : TAR_CHECKED, name, &tar);

		struct tar_index index = {0};
		struct error error;
		assert_true(tar_index_bytes(buffer_span(&tar), &index, &error));
		assert_int_equal(index.members.count, 2);
		assert_string_equal(index.members.items[0].name, name);
		assert_string_equal(index.members.items[1].target, name);
		assert_memory_equal(tar.data + index.contents[0].offset, "bytes", 5);
		tar_index_finish(&index);
		buffer_finish(&tar);
	}
}

TEST(a_tar_that_is_cut_before_its_end_mark_is_refused)
{
	struct buffer tar = {0};
	write_tar(TAR_COMPACT, "file", &tar);
	for (size_t length = 0; length < tar.length - 512; length += 64) {
		struct tar_index index = {0};
		struct error error;
		assert_false(
			tar_index_bytes(span_first(buffer_span(&tar), length), &index, &error));
		tar_index_finish(&index);
	}
	buffer_finish(&tar);
}

#define ON_DISK(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_folder_sorts_with_what_it_holds),
		cmocka_unit_test(only_names_that_stay_below_are_contained),
		ON_DISK(no_order_of_links_folders_and_files_writes_outside),
		ON_DISK(setuid_setgid_and_sticky_are_dropped),
		ON_DISK(deleting_a_folder_spares_what_its_links_lead_to),
		ON_DISK(a_rename_never_replaces),
		cmocka_unit_test(a_damaged_bundle_never_yields_other_contents),
		cmocka_unit_test(a_tar_keeps_the_bytes_of_any_name),
		cmocka_unit_test(a_tar_that_is_cut_before_its_end_mark_is_refused),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
