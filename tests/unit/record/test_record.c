#include <lz4frame.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "record/compressor.h"
#include "record/folder.h"
#include "record/reader.h"
#include "record/store.h"
#include "support/unit.h"

#define EVENING_MS UINT64_C(1800000000000)

enum {
	BUDGET = 4 << 20,
	HOUR_MS = 60 * 60 * 1000,
};

struct fixture {
	char path[32];
	struct record_store *store;
};

static int open_store(void **state)
{
	static struct fixture fixture;
	snprintf(fixture.path, sizeof(fixture.path), "/tmp/dmx-record-XXXXXX");
	assert_non_null(mkdtemp(fixture.path));
	fixture.store =
		record_store_open(fixture.path, BUDGET, &(struct job_list){0}, &(struct error){0});
	*state = &fixture;
	return fixture.store ? 0 : -1;
}

static int remove_store(void **state)
{
	struct fixture *fixture = *state;
	record_store_remove(fixture->store, "night");
	record_store_remove(fixture->store, "flood");
	record_store_close(fixture->store);
	return rmdir(fixture->path);
}

static void describe(struct fixture *fixture, const char *id)
{
	struct job job = {0};
	struct buffer description = {0};
	snprintf(job.id, sizeof(job.id), "%s", id);
	record_describe(&description, &job);
	assert_true(record_store_describe(fixture->store, id, buffer_span(&description),
	                                  &(struct error){0}));
	buffer_finish(&description);
}

/* The `number`th segment of a job whose segments all have `size` bytes that do not compress. */
static void write_segment(struct fixture *fixture, const char *id, uint64_t number, size_t size,
                          uint64_t time_ms, unsigned flags)
{
	struct buffer events = {0}, output = {0};
	for (uint64_t seed = number; output.length < size;)
		buffer_append_byte(&output, (char)rng_next(&seed));
	record_put_begin(&events, time_ms, 80, 24, number * size);
	record_put_bytes(&events, time_ms, RECORD_CODE_OUTPUT, buffer_span(&output));
	assert_true(record_store_write(fixture->store, id, buffer_span(&events),
	                               RECORD_BEGINS_SEGMENT | flags, time_ms, &(struct error){0}));
	buffer_finish(&events);
	buffer_finish(&output);
}

static struct buffer load(const struct fixture *fixture, const char *id)
{
	struct buffer record = {0};
	struct record_files files;
	assert_true(
		record_files_open(&files, fixture->path, id, false, &record, &(struct error){0}));
	while (record_files_next(&files, &record))
		continue;
	record_files_finish(&files);
	return record;
}

struct totals {
	uint64_t kept, missing, gaps, kept_before_gap;
};

static struct totals add_up(struct span record)
{
	struct totals totals = {0};
	struct record_reader *reader = record_reader_create(record, &(struct error){0});
	for (struct record_event event; reader && record_reader_next(reader, &event);) {
		if (event.missing > 0 && totals.gaps++ == 0)
			totals.kept_before_gap = totals.kept;
		totals.missing += event.missing;
		totals.kept += event.kind == RECORD_OUTPUT ? event.bytes.length : 0;
	}
	record_reader_destroy(reader);
	return totals;
}

static struct totals totals_of(const struct fixture *fixture, const char *id)
{
	struct buffer record = load(fixture, id);
	struct totals totals = add_up(buffer_span(&record));
	buffer_finish(&record);
	return totals;
}

TEST(a_flood_loses_its_middle_and_spares_the_night)
{
	const size_t size = 100 << 10;
	describe(*state, "night");
	describe(*state, "flood");
	for (uint64_t hour = 0; hour < 12; hour++)
		write_segment(*state, "night", hour, 4096, EVENING_MS + hour * HOUR_MS, 0);
	for (uint64_t i = 0; i < 100; i++)
		write_segment(*state, "flood", i, size, EVENING_MS + UINT64_C(12) * HOUR_MS + i, 0);

	assert_int_equal(totals_of(*state, "night").kept, 12 * 4096);
	struct totals flood = totals_of(*state, "flood");
	assert_int_equal(flood.gaps, 1);
	assert_int_equal(flood.kept_before_gap, size);
	assert_int_equal(flood.kept + flood.missing, 100 * size);
	assert_in_range(flood.kept, BUDGET / 2, BUDGET);
}

TEST(steady_output_loses_its_oldest)
{
	describe(*state, "night");
	for (uint64_t i = 0; i < 300; i++)
		write_segment(*state, "night", i, 4096, EVENING_MS + i * HOUR_MS / 10, 0);
	struct totals totals = totals_of(*state, "night");
	assert_int_equal(totals.gaps, 1);
	assert_int_equal(totals.kept_before_gap, 0);
	assert_int_equal(totals.kept + totals.missing, 300 * 4096);
}

TEST(only_the_newest_end_of_a_flood_is_kept)
{
	describe(*state, "flood");
	for (uint64_t i = 0; i < 10; i++)
		write_segment(*state, "flood", i, 100, EVENING_MS, i > 0 ? RECORD_IS_FLOOD_END : 0);
	struct totals totals = totals_of(*state, "flood");
	assert_int_equal(totals.kept, 200);
	assert_int_equal(totals.missing, 800);
}

TEST(damage_costs_at_most_the_segment_that_it_is_in)
{
	const size_t size = 300;
	describe(*state, "night");
	for (uint64_t i = 0; i < 3; i++)
		write_segment(*state, "night", i, size, EVENING_MS + i, 0);
	struct buffer record = load(*state, "night");
	size_t first = RECORD_PART_HEADER + record_number(record.data, RECORD_PART_HEADER);
	size_t length = record_number(record.data + first, RECORD_PART_HEADER);
	uint64_t seed = 1;
	for (size_t i = 0; i < length; i++) {
		char *byte = &record.data[first + RECORD_PART_HEADER + i], original = *byte;
		*byte = (char)(original ^ (char)(1 + rng_below(&seed, 255)));
		struct totals totals = add_up(buffer_span(&record));
		assert_int_equal(totals.kept, 2 * size);
		assert_int_equal(totals.missing, size);
		*byte = original;
	}
	for (size_t cut = first; cut < record.length; cut++)
		assert_int_equal(add_up(span_first(buffer_span(&record), cut)).kept % size, 0);
	buffer_finish(&record);
}

static void small_and_large_writes_make_one_frame(void **state)
{
	uint64_t seed = 1;
	struct record_compressor compressor = {0};
	struct buffer plain = {0}, packed = {0}, unpacked = {0};
	for (int i = 0; i < 300; i++) {
		static const size_t sizes[] = {1, 100, COMPRESSOR_RECENT_SIZE, 100000};
		size_t start = plain.length;
		size_t size = 1 + rng_below(&seed, sizes[rng_below(&seed, COUNT_OF(sizes))]);
		while (plain.length < start + size)
			buffer_printf(&plain, "request %d was served\n", (int)rng_below(&seed, 50));
		record_compress(&compressor, span_after(buffer_span(&plain), start), &packed);
		assert_int_equal(compressor.state != NULL,
		                 plain.length - start >= COMPRESSOR_RECENT_SIZE);
	}
	LZ4F_dctx *reader;
	LZ4F_createDecompressionContext(&reader, LZ4F_VERSION);
	size_t length = plain.length + 1, taken = packed.length;
	assert_false(LZ4F_isError(LZ4F_decompress(reader, buffer_reserve(&unpacked, length),
	                                          &length, packed.data, &taken, NULL)));
	assert_int_equal(length, plain.length);
	assert_memory_equal(unpacked.data, plain.data, length);

	LZ4F_freeDecompressionContext(reader);
	record_compressor_finish(&compressor);
	buffer_finish(&plain);
	buffer_finish(&packed);
	buffer_finish(&unpacked);
}

int main(void)
{
#define STORE_TEST(name) cmocka_unit_test_setup_teardown(name, open_store, remove_store)
	const struct CMUnitTest tests[] = {
		STORE_TEST(a_flood_loses_its_middle_and_spares_the_night),
		STORE_TEST(steady_output_loses_its_oldest),
		STORE_TEST(only_the_newest_end_of_a_flood_is_kept),
		STORE_TEST(damage_costs_at_most_the_segment_that_it_is_in),
		cmocka_unit_test(small_and_large_writes_make_one_frame),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
