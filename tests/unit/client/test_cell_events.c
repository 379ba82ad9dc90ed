#include "client/code/events.h"
#include "support/mutate.h"

static const char *const samples[] = {
	"{\"type\":\"stdout\",\"text\":\"a\\u0000b\"}",
	"{\"type\":\"error\",\"name\":\"E\",\"message\":\"m\",\"traceback\":[\"a\",\"b\"]}",
	"{\"type\":\"result\",\"formats\":{\"png\":\"AAAA\",\"table\":[[\"a\",\"b\"],[\"1\",\"2\"]]}}",
};

static void a_result_keeps_only_what_is_well_formed(void **state)
{
	struct cell_event event;
	assert_true(cell_event_parse(
		span_of("{\"type\":\"result\",\"formats\":{\"text\":\"t\",\"html\":1,\"png\":\"\\u001b\","
	                "\"json\":\"1e999\",\"table\":[[\"a\"],[]],\"other\":\"x\"}}"),
		&event));
	assert_int_equal(json_object_size(event.value), 1);
	assert_string_equal(json_get_string(event.value, "text"), "t");
	json_decref(event.value);
}

static void a_damaged_line_is_refused_or_has_the_promised_types(void **state)
{
	uint64_t seed = 1;
	size_t accepted = 0;
	struct buffer line = {0};
	for (size_t i = 0; i < 6000; i++) {
		struct cell_event event;
		mutate(&line, samples[i % COUNT_OF(samples)], &seed);
		if (!cell_event_parse(buffer_span(&line), &event))
			continue;
		accepted++;
		const json_t *table = json_object_get(event.value, "table");
		if (event.type == CELL_EVENT_STDOUT)
			assert_true(json_is_string(event.value));
		if (event.type == CELL_EVENT_ERROR)
			assert_true(json_is_string(json_object_get(event.value, "name")) &&
			            json_is_array(json_object_get(event.value, "traceback")));
		for (size_t row = 0; row < json_array_size(table); row++)
			assert_int_equal(json_array_size(json_array_get(table, row)),
			                 json_array_size(json_array_get(table, 0)));
		json_decref(event.value);
	}
	assert_in_range(accepted, 100, 5900);
	buffer_finish(&line);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_result_keeps_only_what_is_well_formed),
		cmocka_unit_test(a_damaged_line_is_refused_or_has_the_promised_types),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
