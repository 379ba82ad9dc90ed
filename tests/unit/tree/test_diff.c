#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "support/unit.h"
#include "tree/checksum_cache.h"
#include "tree/diff.h"
#include "tree/git_index.h"

static struct entry_change compare(struct entry before, struct entry after)
{
	before.name = after.name = "name";
	struct manifest_diff diff = {&(struct manifest){&before, 1}, &(struct manifest){&after, 1}};
	struct entry_change change;
	assert_true(manifest_diff_next(&diff, &change));
	return change;
}

TEST(files_are_the_same_only_by_checksum)
{
	struct entry file = {.type = ENTRY_FILE, .size = 1, .checksum = "a"}, other = file;
	other.modified_ms = 999;
	struct entry_change change = compare(file, other);
	assert_true(change.kind == CHANGE_NONE && !change.mode_differs && !change.time_differs);
	other.modified_ms = 1000;
	other.mode = 0100;
	change = compare(file, other);
	assert_true(change.kind == CHANGE_NONE && change.mode_differs && change.time_differs);

	other.checksum[0] = 'b';
	assert_int_equal(compare(file, other).kind, CHANGE_MODIFIED);
	other.checksum[0] = '\0';
	assert_int_equal(compare(file, other).kind, CHANGE_UNKNOWN);
	other.size = 2;
	assert_int_equal(compare(file, other).kind, CHANGE_MODIFIED);
	assert_int_equal(compare(file, (struct entry){.type = ENTRY_MISSING}).kind, CHANGE_UNKNOWN);

	struct entry link = {.type = ENTRY_LINK, .target = "here"}, moved = link;
	moved.target = "there";
	assert_int_equal(compare(link, link).kind, CHANGE_NONE);
	assert_int_equal(compare(link, moved).kind, CHANGE_MODIFIED);
	assert_int_equal(compare(file, link).kind, CHANGE_MODIFIED);
}

TEST(a_diff_gives_every_name_once_and_in_order)
{
	static char *const names[] = {"a", "a/b", "a/b/c", "a b", "a.txt", "b", "b/a", "\xff"};
	uint64_t seed = 1;
	for (int round = 0; round < 500; round++) {
		struct manifest sides[2] = {0};
		uint64_t has[] = {rng_below(&seed, 256), rng_below(&seed, 256)};
		for (size_t i = 0; i < 2 * COUNT_OF(names); i++) {
			if (has[i % 2] >> i / 2 & 1)
				manifest_add(&sides[i % 2],
				             &(struct entry){names[i / 2], ENTRY_DIRECTORY});
		}
		struct manifest_diff diff = {&sides[0], &sides[1]};
		struct entry_change change;
		for (size_t i = 0; i < COUNT_OF(names); i++) {
			bool before = has[0] >> i & 1, after = has[1] >> i & 1;
			if (!before && !after)
				continue;
			assert_true(manifest_diff_next(&diff, &change));
			assert_string_equal((before ? change.before : change.after)->name,
			                    names[i]);
			assert_int_equal(change.kind, !before ? CHANGE_ADDED
			                              : after ? CHANGE_NONE
			                                      : CHANGE_REMOVED);
		}
		assert_false(manifest_diff_next(&diff, &change));
		manifest_finish(&sides[0]);
		manifest_finish(&sides[1]);
	}
}

TEST(a_cached_checksum_is_found_only_for_the_same_stamp_and_place)
{
	FILE *stream = tmpfile();
	struct checksum_cache cache = {fileno(stream), "/here"};
	struct entry file = {"name", ENTRY_FILE, .size = 1, .stamp = 7}, listed = file;
	digest_of(span_of("x"), file.checksum);
	checksum_cache_keep(cache, &file);

	assert_false(checksum_cache_find((struct checksum_cache){cache.fd, "/there"}, &listed));
	listed.stamp = 8;
	assert_false(checksum_cache_find(cache, &listed));
	listed.stamp = 7;
	assert_true(checksum_cache_find(cache, &listed));
	assert_string_equal(listed.checksum, file.checksum);
	fclose(stream);
}

TEST(a_file_that_was_just_written_has_no_stamp)
{
	struct entry file = {.type = ENTRY_FILE};
	entry_set_stamp(&file, 1, (struct timespec){99}, 100);
	assert_int_equal(file.stamp, 0);
	entry_set_stamp(&file, 1, (struct timespec){90}, 100);
	assert_int_not_equal(file.stamp, 0);
}

static void append_zeros(struct buffer *buffer, size_t count)
{
	while (count-- > 0)
		buffer_append_byte(buffer, '\0');
}

TEST(a_damaged_git_index_is_read_or_refused)
{
	/* Version 4, with the name "ab" and a "link" extension whose bitmap is a run of zeros. */
	struct buffer index = {0};
	buffer_append_span(&index, (struct span){"DIRC\0\0\0\4\0\0\0\1", 12});
	append_zeros(&index, 60);
	buffer_append_span(&index, (struct span){"\0\2\0ab\0link\0\0\0\x24", 14});
	buffer_append_span(
		&index, (struct span){"an id of twenty byte\0\0\0\1\0\0\0\1\0\0\0\0\0\0\0\2", 36});
	append_zeros(&index, 20);

	uint64_t seed = 1;
	for (int round = 0; round < 5000; round++) {
		char *bytes = memcpy(xmalloc(index.length), index.data, index.length),
		     id[CHECKSUM_SIZE];
		for (int i = 0; i < round % 4; i++)
			bytes[rng_below(&seed, index.length)] = (char)rng_below(&seed, 256);
		struct span damaged = {bytes, index.length};
		struct manifest names = {0};
		struct error error;
		bool read = git_index_read(damaged, &names, id, &error) &&
		            git_index_read_shared(damaged, buffer_span(&index), &names, &error);
		assert_true(read || error.kind == ERROR_UNSUPPORTED);
		if (round == 0)
			assert_true(read && names.count == 2 &&
			            strcmp(names.items[1].name, "ab") == 0);
		manifest_finish(&names);
		free(bytes);
	}
	buffer_finish(&index);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(files_are_the_same_only_by_checksum),
		cmocka_unit_test(a_diff_gives_every_name_once_and_in_order),
		cmocka_unit_test(a_cached_checksum_is_found_only_for_the_same_stamp_and_place),
		cmocka_unit_test(a_file_that_was_just_written_has_no_stamp),
		cmocka_unit_test(a_damaged_git_index_is_read_or_refused),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
