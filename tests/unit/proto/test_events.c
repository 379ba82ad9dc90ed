#include <string.h>

#include "proto/events.h"
#include "support/mutate.h"

static const char stream[] = ": comment\n\nevent: exit\r\ndata: a\r\ndata:b\r\n\r\n"
			     "id: 1\ndata: c\n\ndata: cut off\n";

/* Writes each event as "name=data;". */
static void read_in_pieces(struct span input, size_t most, uint64_t *seed, struct buffer *out)
{
	struct event_reader reader = {0};
	while (input.length > 0) {
		struct span piece = span_first(input, 1 + rng_below(seed, most));
		input = span_after(input, piece.length);
		struct stream_event event;
		while (event_reader_next(&reader, &piece, &event) == STREAM_ITEM)
			buffer_printf(out, "%s=%.*s;", event.name, (int)event.data.length,
			              event.data.data);
	}
	event_reader_finish(&reader);
}

TEST(only_whole_events_are_delivered)
{
	uint64_t seed = 7;
	struct buffer events = {0};
	read_in_pieces(span_of(stream), 1, &seed, &events);
	assert_string_equal(buffer_text(&events), "exit=a\nb;=c;");
	buffer_finish(&events);
}

TEST(how_a_stream_is_split_changes_nothing)
{
	uint64_t seed = 8;
	struct buffer text = {0};
	for (int round = 0; round < 2000; round++) {
		struct buffer small = {0};
		struct buffer large = {0};
		mutate(&text, stream, &seed);
		read_in_pieces(buffer_span(&text), 3, &seed, &small);
		read_in_pieces(buffer_span(&text), 1000, &seed, &large);
		assert_string_equal(buffer_text(&small), buffer_text(&large));
		buffer_finish(&small);
		buffer_finish(&large);
	}
	buffer_finish(&text);
}

TEST(an_endless_event_is_refused)
{
	struct buffer line = {0};
	buffer_printf(&line, "data: %065536d\n", 0);
	struct event_reader reader = {0};
	enum stream_result result = STREAM_NEEDS_MORE;
	for (int round = 0; round < 100 && result == STREAM_NEEDS_MORE; round++) {
		struct span input = buffer_span(&line);
		struct stream_event event;
		result = event_reader_next(&reader, &input, &event);
	}
	assert_int_equal(result, STREAM_TOO_LONG);
	event_reader_finish(&reader);
	buffer_finish(&line);
}

TEST(a_log_event_carries_any_bytes)
{
	struct log_event sent = {.type = LOG_STDERR, .cursor = "c", .output = {"\xff\0\n", 3}};
	struct buffer text = {0};
	struct buffer storage = {0};
	log_event_format(&text, &sent);
	struct log_event received;
	assert_true(log_event_parse(span_after(buffer_span(&text), 6), &storage, &received));
	assert_int_equal(received.type, LOG_STDERR);
	assert_int_equal(received.output.length, 3);
	assert_memory_equal(received.output.data, sent.output.data, 3);
	assert_false(log_event_parse(span_of("{\"type\":\"stdout\",\"data\":\"!\"}"), &storage,
	                             &received));
	buffer_finish(&text);
	buffer_finish(&storage);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(only_whole_events_are_delivered),
		cmocka_unit_test(how_a_stream_is_split_changes_nothing),
		cmocka_unit_test(an_endless_event_is_refused),
		cmocka_unit_test(a_log_event_carries_any_bytes),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
