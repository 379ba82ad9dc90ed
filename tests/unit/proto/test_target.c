#include <string.h>

#include "proto/target.h"
#include "support/mutate.h"

static const unsigned any_form = TARGET_WITH_NAME | TARGET_WITH_PATTERN;

TEST(a_target_has_three_parts)
{
	struct target target;
	struct error error;
	assert_true(target_parse("web-1@prod/my@build", any_form, &target, &error));
	assert_string_equal(target.sandbox, "web-1");
	assert_string_equal(target.endpoint, "prod");
	assert_string_equal(target.name, "my@build");
}

TEST(wrong_targets_are_usage_errors_with_a_next_step)
{
	const char *const wrong[] = {"",      "w b",     "-web", "web/",     "web@",
	                             "@Prod", "web/a/b", ".web", "web/\x1b", "web@https://x"};
	struct target target;
	struct error error;
	for (size_t i = 0; i < COUNT_OF(wrong); i++) {
		assert_false(target_parse(wrong[i], any_form, &target, &error));
		assert_int_equal(error.kind, ERROR_USAGE);
		assert_true(strlen(error.next_step) > 0);
	}
	assert_false(target_parse("web/1", TARGET_SANDBOX, &target, &error));
	assert_false(target_parse("w*", TARGET_WITH_NAME, &target, &error));
}

TEST(an_endpoint_alone_is_its_machine_which_no_pattern_matches)
{
	struct target target;
	struct error error;
	const char *const machines[] = {"@", "@box", "@box/build", "@/build"};
	for (size_t i = 0; i < COUNT_OF(machines); i++) {
		assert_true(target_parse(machines[i], any_form, &target, &error));
		assert_string_equal(target.sandbox, MACHINE_SANDBOX);
		assert_string_equal(target_format(&target).text, machines[i]);
	}
	assert_true(target_parse("*@box", any_form, &target, &error));
	assert_false(target_matches(&target, MACHINE_SANDBOX));
}

TEST(a_pattern_matches_whole_names)
{
	struct target target;
	struct error error;
	assert_true(target_parse("class-*", any_form, &target, &error));
	assert_true(target_matches(&target, "class-07"));
	assert_false(target_matches(&target, "my-class-07"));
}

TEST(a_slash_before_the_colon_makes_a_path_local)
{
	assert_false(remote_path_is_remote("./a:b"));
	assert_false(remote_path_is_remote(":b"));
	struct target target;
	struct error error;
	const char *path = NULL;
	assert_true(remote_path_parse("web@prod:a/b:c", &target, &path, &error));
	assert_string_equal(target.endpoint, "prod");
	assert_string_equal(path, "a/b:c");
}

TEST(names_that_bridges_refuse_are_encoded)
{
	assert_string_equal(sandbox_id_of("web").text, "web");
	assert_string_equal(sandbox_id_of("web-1").text, "dmx2o5sweljr");
	char longest[NAME_MAX_LENGTH + 1] = {0};
	memset(longest, '1', NAME_MAX_LENGTH);
	assert_int_equal(strlen(sandbox_id_of(longest).text), 4 + 101);
}

TEST(whatever_parses_is_formatted_as_it_was_typed)
{
	uint64_t seed = 4;
	size_t accepted = 0;
	struct buffer text = {0};
	for (int round = 0; round < 3000; round++) {
		mutate(&text, "web-*1@prod/build é", &seed);
		struct target target;
		struct error error;
		if (target_parse(buffer_text(&text), any_form, &target, &error)) {
			assert_string_equal(target_format(&target).text, buffer_text(&text));
			accepted++;
		}
	}
	assert_in_range(accepted, 100, 2900);
	buffer_finish(&text);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_target_has_three_parts),
		cmocka_unit_test(wrong_targets_are_usage_errors_with_a_next_step),
		cmocka_unit_test(an_endpoint_alone_is_its_machine_which_no_pattern_matches),
		cmocka_unit_test(a_pattern_matches_whole_names),
		cmocka_unit_test(a_slash_before_the_colon_makes_a_path_local),
		cmocka_unit_test(names_that_bridges_refuse_are_encoded),
		cmocka_unit_test(whatever_parses_is_formatted_as_it_was_typed),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
