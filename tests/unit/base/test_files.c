#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/files.h"
#include "base/log.h"
#include "base/paths.h"
#include "support/unit.h"

static void assert_owned_text(char *actual, const char *expected)
{
	assert_string_equal(actual, expected);
	free(actual);
}

static void enter_new_folder(char *pattern)
{
	assert_non_null(mkdtemp(pattern));
	assert_int_equal(chdir(pattern), 0);
}

TEST(paths_split_as_the_shell_tools_split_them)
{
	const char *const cases[][3] = {
		{"/a/b//", "/a", "b"}, {"a", ".", "a"}, {"/", "/", "/"},
		{"/a", "/", "a"},      {"", ".", ""},   {"a//b", "a", "b"},
	};
	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		assert_owned_text(path_dirname(cases[i][0]), cases[i][1]);
		assert_owned_text(path_basename(cases[i][0]), cases[i][2]);
	}
}

TEST(a_relative_xdg_variable_is_ignored)
{
	setenv("HOME", "/home/someone", 1);
	setenv("XDG_STATE_HOME", "relative", 1);
	assert_owned_text(path_user_directory(USER_STATE), "/home/someone/.local/state/dunemux");
	assert_owned_text(path_expand_home("~//x"), "/home/someone/x");
}

TEST(a_socket_folder_that_others_can_open_is_refused)
{
	char folder[] = "/tmp/dunemux-test-XXXXXX";
	enter_new_folder(folder);
	setenv("XDG_RUNTIME_DIR", folder, 1);
	struct error error;
	char *path = path_runtime_directory(&error);
	assert_non_null(path);
	free(path);
	assert_int_equal(chmod("dunemux", 0755), 0);
	assert_null(path_runtime_directory(&error));
	assert_int_equal(error.kind, ERROR_DENIED);
	assert_int_equal(rmdir("dunemux") + rmdir(folder), 0);
}

TEST(replacing_goes_through_a_link_and_reading_has_a_limit)
{
	char folder[] = "/tmp/dunemux-test-XXXXXX";
	enter_new_folder(folder);
	struct error error;
	assert_true(file_replace("file", span_of("old"), 0600, &error));
	assert_int_equal(symlink("file", "link"), 0);
	assert_true(file_replace("link", span_of("newer"), 0600, &error));

	struct buffer contents = {0};
	assert_true(file_read("file", 5, &contents, &error));
	assert_string_equal(buffer_text(&contents), "newer");
	assert_false(file_read("file", 4, &contents, &error));
	assert_int_equal(error.kind, ERROR_LIMIT);
	buffer_finish(&contents);
	assert_int_equal(unlink("file") + unlink("link") + rmdir(folder), 0);
}

TEST(the_log_masks_secrets)
{
	char folder[] = "/tmp/dunemux-test-XXXXXX";
	enter_new_folder(folder);
	struct error error;
	assert_true(log_open("log", &error));
	log_mask("key");
	log_mask("keyring");
	log_debug("sent %s\n", "keyring");
	log_close();

	struct buffer contents = {0};
	assert_true(file_read("log", 100, &contents, &error));
	assert_non_null(strstr(buffer_text(&contents), " sent *******\\n\n"));
	buffer_finish(&contents);
	assert_int_equal(unlink("log") + rmdir(folder), 0);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(paths_split_as_the_shell_tools_split_them),
		cmocka_unit_test(a_relative_xdg_variable_is_ignored),
		cmocka_unit_test(a_socket_folder_that_others_can_open_is_refused),
		cmocka_unit_test(replacing_goes_through_a_link_and_reading_has_a_limit),
		cmocka_unit_test(the_log_masks_secrets),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
