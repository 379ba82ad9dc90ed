#include <string.h>

#include "feed/backlog.h"
#include "support/unit.h"

enum {
	CAPACITY = 4 * BACKLOG_LOOKAHEAD,
};

static char byte_at(uint64_t position)
{
	return (char)(position * 31 + position / 251);
}

static void append_pattern(struct backlog *backlog, enum backlog_kind kind, size_t length)
{
	char bytes[2 * CAPACITY];
	for (size_t i = 0; i < length; i++)
		bytes[i] = byte_at(backlog_head(backlog) + i);
	backlog_append(backlog, kind, (struct span){bytes, length}, 0, 0);
}

TEST(every_read_gives_the_bytes_of_its_position)
{
	uint64_t seed = 1;
	struct backlog *backlog = backlog_create(CAPACITY, 80, 24);
	for (int round = 0; round < 500; round++) {
		append_pattern(backlog, BACKLOG_OUTPUT,
		               1 + rng_below(&seed, round % 50 ? 3000 : 2 * CAPACITY));
		uint64_t tail = backlog_tail(backlog), head = backlog_head(backlog);
		assert_int_equal(head - tail, head < CAPACITY ? head : CAPACITY);

		uint64_t position = tail + rng_below(&seed, head - tail);
		struct span bytes = backlog_read(backlog, position, CAPACITY);
		assert_true(bytes.length >= BACKLOG_LOOKAHEAD || position + bytes.length == head);
		for (size_t i = 0; i < bytes.length; i++)
			assert_int_equal(bytes.data[i], byte_at(position + i));
	}
	backlog_destroy(backlog);
}

TEST(a_read_stops_where_the_kind_changes)
{
	struct backlog *backlog = backlog_create(CAPACITY, 80, 24);
	backlog_append(backlog, BACKLOG_OUTPUT, span_of("ab"), 0, 0);
	backlog_append(backlog, BACKLOG_OUTPUT, span_of("cd"), 7, 500);
	backlog_append(backlog, BACKLOG_STDERR, span_of("ef"), 7, 500);
	backlog_resize(backlog, 10, 5, 600);
	assert_true(span_equals(backlog_read(backlog, 1, 99), "bcd"));
	assert_true(span_equals(backlog_read(backlog, 4, 99), "ef"));
	assert_int_equal(backlog_read(backlog, 6, 99).length, 0);
	assert_int_equal(backlog_read(backlog, 7, 99).length, 0);
	assert_int_equal(backlog_label_at(backlog, 1).time_ms, 0);
	assert_int_equal(backlog_label_at(backlog, 2).time_ms, 500);
	assert_int_equal(backlog_label_at(backlog, 2).answerer, 7);
	backlog_destroy(backlog);
}

static int cols_at(const struct backlog *backlog, uint64_t position)
{
	int cols, rows;
	backlog_size_at(backlog, position, &cols, &rows);
	return cols;
}

TEST(the_size_is_known_after_its_resize_has_gone)
{
	struct backlog *backlog = backlog_create(CAPACITY, 80, 24);
	backlog_resize(backlog, 100, 30, 0);
	assert_int_equal(cols_at(backlog, 0), 80);
	append_pattern(backlog, BACKLOG_OUTPUT, 2 * CAPACITY);
	backlog_resize(backlog, 120, 30, 0);
	assert_int_equal(cols_at(backlog, backlog_tail(backlog)), 100);
	assert_int_equal(cols_at(backlog, backlog_head(backlog) - 1), 100);
	assert_int_equal(cols_at(backlog, backlog_head(backlog)), 120);
	backlog_destroy(backlog);
}

TEST(labels_are_bounded_too)
{
	struct backlog *backlog = backlog_create(CAPACITY, 80, 24);
	for (uint64_t second = 0; second < CAPACITY; second++)
		backlog_append(backlog, BACKLOG_OUTPUT, span_of("."), 0, second * 1000);
	uint64_t tail = backlog_tail(backlog);
	assert_in_range(backlog_head(backlog) - tail, 1, CAPACITY / 32);
	assert_int_equal(backlog_label_at(backlog, tail).time_ms, tail * 1000);
	backlog_destroy(backlog);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(every_read_gives_the_bytes_of_its_position),
		cmocka_unit_test(a_read_stops_where_the_kind_changes),
		cmocka_unit_test(the_size_is_known_after_its_resize_has_gone),
		cmocka_unit_test(labels_are_bounded_too),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
