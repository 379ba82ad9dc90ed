#include "state_folder.h"

#include <signal.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "store/remembered.h"
#include "store/state_file.h"

static const struct state_file file = {.name = "counter.json", .version = 2};

static bool count_up(void *context, json_t *root, struct error *error)
{
	json_int_t count = json_integer_value(json_object_get(root, "count"));
	json_object_set_new(root, "count", json_integer(count + 1));
	return true;
}

static bool count_up_and_fail(void *context, json_t *root, struct error *error)
{
	count_up(context, root, error);
	return error_set(error, ERROR_CONFLICT, "no");
}

static bool count_up_and_die(void *context, json_t *root, struct error *error)
{
	count_up(context, root, error);
	return raise(SIGKILL) == 0;
}

static json_int_t stored_count(void)
{
	struct error error;
	json_t *root = state_file_read(&file, &error);
	assert_non_null(root);
	json_int_t count = json_integer_value(json_object_get(root, "count"));
	json_decref(root);
	return count;
}

static pid_t start_client(state_edit_fn *edit, int times)
{
	pid_t pid = fork();
	if (pid != 0)
		return pid;
	struct error error;
	while (times > 0 && state_file_update(&file, edit, NULL, &error))
		times--;
	_exit(times);
}

TEST(a_failed_edit_changes_nothing)
{
	struct error error;
	assert_int_equal(stored_count(), 0);
	assert_true(state_file_update(&file, count_up, NULL, &error));
	assert_false(state_file_update(&file, count_up_and_fail, NULL, &error));
	assert_int_equal(error.kind, ERROR_CONFLICT);
	assert_int_equal(stored_count(), 1);
}

TEST(clients_at_once_lose_no_change)
{
	pid_t clients[4];
	for (size_t i = 0; i < COUNT_OF(clients); i++)
		clients[i] = start_client(count_up, 10);
	for (size_t i = 0; i < COUNT_OF(clients); i++) {
		int status;
		waitpid(clients[i], &status, 0);
		assert_int_equal(status, 0);
	}
	assert_int_equal(stored_count(), 40);
}

TEST(a_client_killed_with_the_lock_blocks_nobody)
{
	int status;
	waitpid(start_client(count_up_and_die, 1), &status, 0);
	assert_true(WIFSIGNALED(status));
	struct error error;
	assert_true(state_file_update(&file, count_up, NULL, &error));
	assert_int_equal(stored_count(), 1);
}

TEST(a_damaged_or_newer_file_is_reported_and_kept)
{
	static const struct {
		const char *contents;
		enum error_kind kind;
	} cases[] = {
		{"", ERROR_CORRUPT},
		{"{\"version\": 2, \"cou", ERROR_CORRUPT},
		{"[2]", ERROR_CORRUPT},
		{"{\"count\": 1}", ERROR_CORRUPT},
		{"{\"version\": 3}", ERROR_UNSUPPORTED},
	};
	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		state_folder_write(file.name, cases[i].contents);
		struct error error;
		assert_null(state_file_read(&file, &error));
		assert_false(state_file_update(&file, count_up, NULL, &error));
		assert_int_equal(error.kind, cases[i].kind);
		char *after = state_folder_read(file.name);
		assert_string_equal(after, cases[i].contents);
		free(after);
	}
}

static void assert_sandboxes(json_t *root, const char *endpoint, const char *expected)
{
	struct strv sandboxes = {0};
	struct error error;
	assert_true(remembered_sandboxes(root, endpoint, &sandboxes, &error));
	char *joined = strv_join(&sandboxes, " ");
	assert_string_equal(joined, expected);
	free(joined);
	strv_finish(&sandboxes);
}

TEST(each_endpoint_remembers_its_own_sandboxes)
{
	json_t *root = json_object();
	struct error error;
	assert_true(remembered_add_sandbox(root, "https://a", "web", &error));
	assert_true(remembered_set_name(root, "https://a", "db", "1", "psql", &error));
	assert_true(remembered_add_sandbox(root, "https://a", "web", &error));
	assert_true(remembered_add_sandbox(root, "https://b", "web", &error));
	assert_sandboxes(root, "https://a", "web db");
	assert_true(remembered_forget_sandbox(root, "https://a", "web", &error));
	assert_sandboxes(root, "https://a", "db");
	assert_sandboxes(root, "https://b", "web");
	assert_sandboxes(root, "https://c", "");
	json_decref(root);
}

TEST(a_name_belongs_to_one_id)
{
	json_t *root = json_object();
	struct error error;
	assert_true(remembered_set_name(root, "e", "web", "1", "build", &error));
	assert_true(remembered_set_name(root, "e", "web", "2", "build", &error));
	assert_true(remembered_set_name(root, "e", "web", "3", "gone", &error));
	assert_true(remembered_set_name(root, "e", "web", "3", NULL, &error));
	assert_false(remembered_set_name(root, "e", "web", "4", "\xff", &error));

	struct remembered_names names = {0};
	assert_true(remembered_names_read(root, "e", "web", &names, &error));
	assert_int_equal(names.ids.count, 1);
	assert_string_equal(remembered_name_of(&names, "2"), "build");
	assert_null(remembered_name_of(&names, "1"));
	remembered_names_finish(&names);
	json_decref(root);
}

TEST(remembered_state_of_the_wrong_shape_is_not_overwritten)
{
	json_t *root = json_pack("{s{s[]}}", "endpoints", "e");
	struct error error;
	assert_false(remembered_add_sandbox(root, "e", "web", &error));
	assert_int_equal(error.kind, ERROR_CORRUPT);
	json_decref(root);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		STATE_TEST(a_failed_edit_changes_nothing),
		STATE_TEST(clients_at_once_lose_no_change),
		STATE_TEST(a_client_killed_with_the_lock_blocks_nobody),
		STATE_TEST(a_damaged_or_newer_file_is_reported_and_kept),
		STATE_TEST(each_endpoint_remembers_its_own_sandboxes),
		STATE_TEST(a_name_belongs_to_one_id),
		STATE_TEST(remembered_state_of_the_wrong_shape_is_not_overwritten),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
