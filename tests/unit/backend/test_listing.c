#include <stdlib.h>
#include <string.h>

#include "backend/drivers/bridge/listing.h"
#include "support/unit.h"

static const char sample[] = "E 81a4 5 1600000000 ./two\nlines//\n"
			     "E 41ed 4096 -5 ./closed//\n"
			     "E a1ff 9 7 ./link//\n"
			     "L 41ed 0 0 ./link//\n"
			     "T ./link\0to//\nthere\n\0"
			     "Z"
			     "U ./closed\0";
static const struct span whole = {sample, sizeof(sample) - 1};

TEST(names_and_targets_may_hold_newlines)
{
	struct manifest entries = {0};
	struct error error;
	assert_true(listing_parse(whole, &entries, &error));
	assert_int_equal(entries.count, 3);

	const struct entry *file = manifest_find(&entries, "two\nlines");
	assert_true(file->type == ENTRY_FILE && file->size == 5 && file->mode == 0644);
	assert_int_equal(file->modified_ms, 1600000000000);
	assert_string_equal(manifest_find(&entries, "link")->target, "to//\nthere");
	assert_int_equal(manifest_find(&entries, "link")->target_type, ENTRY_DIRECTORY);
	assert_int_equal(manifest_find(&entries, "closed")->type, ENTRY_MISSING);
	manifest_finish(&entries);
}

TEST(a_listing_without_its_end_mark_is_refused)
{
	size_t mark = (size_t)((const char *)memchr(sample, 'Z', whole.length) - sample);
	for (size_t length = 0; length <= mark; length++) {
		struct manifest entries = {0};
		struct error error;
		assert_false(listing_parse(span_first(whole, length), &entries, &error));
		manifest_finish(&entries);
	}
}

TEST(a_damaged_listing_is_read_or_refused)
{
	uint64_t seed = 1;
	for (int round = 0; round < 5000; round++) {
		char *damaged = memcpy(xmalloc(whole.length), sample, whole.length);
		for (int i = 0; i < 3; i++)
			damaged[rng_below(&seed, whole.length)] =
				sample[rng_below(&seed, whole.length)];
		struct manifest entries = {0};
		struct error error;
		if (!listing_parse((struct span){damaged, whole.length}, &entries, &error))
			assert_int_equal(error.kind, ERROR_PROTOCOL);
		manifest_finish(&entries);
		free(damaged);
	}
}

#define SUM "0123456789abcdef0123456789abcdef0123456789abcdef0123456789abcdef"

TEST(checksums_are_matched_to_names_however_they_are_printed)
{
	static const char *const names[] = {"a", "a b", "back\\slash", "gone", "two\nlines", NULL};
	static const char *const outputs[] = {
		SUM "  ./a b\n\\" SUM "  ./back\\\\slash\n\\" SUM "  ./two\\nlines\n",
		SUM "  ./a b\n" SUM "  ./back\\slash\n" SUM "  ./two\nlines\n",
	};
	for (size_t i = 0; i < COUNT_OF(outputs); i++) {
		struct manifest files = {0};
		listing_parse_checksums(span_of(outputs[i]), names, &files);
		assert_int_equal(files.count, 3);
		assert_string_equal(manifest_find(&files, "a b")->checksum, SUM);
		assert_string_equal(manifest_find(&files, "back\\slash")->checksum, SUM);
		assert_string_equal(manifest_find(&files, "two\nlines")->checksum, SUM);
		manifest_finish(&files);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(names_and_targets_may_hold_newlines),
		cmocka_unit_test(a_listing_without_its_end_mark_is_refused),
		cmocka_unit_test(a_damaged_listing_is_read_or_refused),
		cmocka_unit_test(checksums_are_matched_to_names_however_they_are_printed),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
