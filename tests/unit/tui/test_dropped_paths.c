#include <stdlib.h>
#include <unistd.h>

#include "base/files.h"
#include "local/system/remove_tree.h"
#include "support/unit.h"
#include "tui/features/files/dropped_paths.h"

static int set_up(void **state)
{
	char *folder = *state = mkdtemp(xstrdup("/tmp/dunemux-test-XXXXXX"));
	struct error error;
	assert_int_equal(chdir(folder), 0);
	assert_true(file_replace("it's a.txt", span_of(""), 0600, &error));
	assert_true(file_replace("b", span_of(""), 0600, &error));
	return 0;
}

static int tear_down(void **state)
{
	struct error error;
	assert_true(tree_remove(*state, &error));
	free(*state);
	return 0;
}

/* How many paths are found in `format`, whose arguments are the test's folder. */
static size_t count_dropped(const char *folder, const char *format)
{
	char *text = xasprintf(format, folder, folder);
	struct strv paths = {0};
	bool dropped = dropped_paths_parse(span_of(text), &paths);
	size_t count = paths.count;
	assert_int_equal(dropped, count > 0);
	strv_finish(&paths);
	free(text);
	return count;
}

TEST(every_terminals_way_of_dropping_is_read)
{
	assert_int_equal(count_dropped(*state, "%s/it's a.txt"), 1);
	assert_int_equal(count_dropped(*state, "%s/it\\'s\\ a.txt %s/b "), 2);
	assert_int_equal(count_dropped(*state, "'%s/it'\\''s a.txt' \"%s\""), 2);
	assert_int_equal(
		count_dropped(*state, "file://%s/it%%27s%%20a.txt\r\nfile://localhost%s/b\r\n"), 2);
}

TEST(other_pastes_are_not_drops)
{
	static const char *const pastes[] = {
		"",      "b",          "/",         "cat %s/b",        "%s/b --flag",
		"'%s/b", "%s/missing", "/dev/null", "file://%s/b%%00", "file://elsewhere%s/b"};
	for (size_t i = 0; i < COUNT_OF(pastes); i++)
		assert_int_equal(count_dropped(*state, pastes[i]), 0);
}

TEST(a_typed_path_is_one_harmless_word)
{
	struct buffer word = {0};
	shell_word_append(&word, "/w/é $(x);'\n\xff");
	assert_string_equal(buffer_text(&word), "/w/é\\ \\$\\(x\\)\\;\\'$'\\012'$'\\377'");
	buffer_finish(&word);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(every_terminals_way_of_dropping_is_read),
		cmocka_unit_test(other_pastes_are_not_drops),
		cmocka_unit_test(a_typed_path_is_one_harmless_word),
	};
	return cmocka_run_group_tests(tests, set_up, tear_down);
}
