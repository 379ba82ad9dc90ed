#include <string.h>

#include "proto/frame.h"
#include "support/mutate.h"

static const char *const samples[] = {
	"{\"type\":\"ready\",\"cursor\":\"djEu\"}",
	"{\"type\":\"ready\",\"cols\":80,\"rows\":24,\"stream\":1,\"position\":5,\"input\":2}",
	"{\"type\":\"chunk\",\"cursor\":\"djEu\",\"byteLength\":10}",
	"{\"type\":\"exit\",\"exit\":{\"code\":130,\"signal\":2,\"timedOut\":false}}",
	"{\"type\":\"error\",\"message\":\"PTY is closed\"}",
	"{\"type\":\"ack\",\"position\":7,\"window\":65536}",
	"{\"type\":\"colors\",\"background\":255,\"palette\":[1,null]}",
};

TEST(frames_are_written_as_they_are_read)
{
	for (size_t i = 0; i < COUNT_OF(samples); i++) {
		struct frame frame;
		struct buffer text = {0};
		assert_true(frame_parse(span_of(samples[i]), &frame));
		frame_format(&text, &frame);
		assert_string_equal(buffer_text(&text), samples[i]);
		buffer_finish(&text);
	}
}

TEST(a_frame_that_lacks_what_its_type_needs_is_refused)
{
	const char *const wrong[] = {
		"",
		"[]",
		"{\"type\":3}",
		"{\"type\":\"chunk\",\"byteLength\":1}",
		"{\"type\":\"chunk\",\"cursor\":\"c\",\"byteLength\":-1}",
		"{\"type\":\"resize\",\"cols\":80.5,\"rows\":5}",
		"{\"type\":\"size\",\"cols\":1001,\"rows\":5}",
	};
	struct frame frame;
	for (size_t i = 0; i < COUNT_OF(wrong); i++)
		assert_false(frame_parse(span_of(wrong[i]), &frame));
}

TEST(a_later_type_is_unknown_and_not_wrong)
{
	struct frame frame;
	assert_true(frame_parse(span_of("{\"type\":\"novel\"}"), &frame));
	assert_int_equal(frame.type, FRAME_UNKNOWN);
}

TEST(an_error_message_cannot_carry_an_escape)
{
	struct frame frame;
	assert_true(frame_parse(span_of("{\"type\":\"error\",\"message\":\"\\u001bc\"}"), &frame));
	assert_string_equal(frame.message, "\\x1bc");
}

TEST(whatever_is_accepted_can_be_written_and_read_again)
{
	uint64_t seed = 5;
	struct buffer text = {0};
	for (size_t round = 0; round < 5000; round++) {
		mutate(&text, samples[round % COUNT_OF(samples)], &seed);
		struct frame first;
		struct frame second;
		if (!frame_parse(buffer_span(&text), &first))
			continue;
		buffer_truncate(&text, 0);
		frame_format(&text, &first);
		assert_true(frame_parse(buffer_span(&text), &second));
		assert_int_equal(second.type, first.type);
		assert_int_equal(second.byte_length, first.byte_length);
		assert_string_equal(second.cursor, first.cursor);
	}
	buffer_finish(&text);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(frames_are_written_as_they_are_read),
		cmocka_unit_test(a_frame_that_lacks_what_its_type_needs_is_refused),
		cmocka_unit_test(a_later_type_is_unknown_and_not_wrong),
		cmocka_unit_test(an_error_message_cannot_carry_an_escape),
		cmocka_unit_test(whatever_is_accepted_can_be_written_and_read_again),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
