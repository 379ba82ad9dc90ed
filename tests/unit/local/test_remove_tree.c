#include <fcntl.h>
#include <stdlib.h>
#include <sys/fsuid.h>
#include <sys/stat.h>
#include <unistd.h>

#include "local/system/remove_tree.h"
#include "support/unit.h"

enum {
	NOBODY = 65534
};

/* Each test runs in an empty folder, as a user whom permissions can stop. */
static int enter_folder(void **state)
{
	char *folder = *state = xstrdup("/tmp/dunemux-tree-XXXXXX");
	return !mkdtemp(folder) || chdir(folder) != 0 || mkdir("tree", 0700) != 0;
}

static int leave_folder(void **state)
{
	struct error error;
	bool removed = chdir("/") == 0 && tree_remove(*state, &error);
	free(*state);
	return !removed;
}

static void touch(int parent, const char *name)
{
	assert_int_equal(close(openat(parent, name, O_WRONLY | O_CREAT, 0)), 0);
}

static void assert_removes_tree(void)
{
	struct error error;
	if (!tree_remove("tree", &error))
		fail_msg("%s", error.cause);
	struct stat status;
	assert_int_not_equal(lstat("tree", &status), 0);
}

static void make_precious(void)
{
	assert_int_equal(mkdir("precious", 0750), 0);
	touch(AT_FDCWD, "precious/file");
}

static void assert_precious_untouched(void)
{
	struct stat status;
	assert_int_equal(stat("precious/file", &status), 0);
	assert_int_equal(stat("precious", &status), 0);
	assert_int_equal(status.st_mode & ALLPERMS, 0750);
}

TEST(a_missing_tree_is_no_error)
{
	assert_removes_tree();
	assert_removes_tree();
}

TEST(a_tree_that_is_itself_a_link_is_only_unlinked)
{
	make_precious();
	assert_int_equal(rmdir("tree"), 0);
	assert_int_equal(symlink("precious", "tree"), 0);
	assert_removes_tree();
	assert_precious_untouched();
}

TEST(a_tree_deeper_than_any_path_is_removed)
{
	int fd = open("tree", O_RDONLY);
	for (int depth = 0; depth < 3000; depth++) {
		assert_int_equal(mkdirat(fd, "deeper", 0700), 0);
		int inner = openat(fd, "deeper", O_RDONLY);
		close(fd);
		fd = inner;
	}
	close(fd);
	assert_removes_tree();
}

static void grow(int parent, const char *precious, int depth, uint64_t *seed)
{
	for (size_t count = rng_below(seed, 7); count > 0; count--) {
		char name[] = {"-.\n\xff"[rng_below(seed, 4)], (char)('0' + count), '\0'};
		size_t kind = rng_below(seed, depth > 0 ? 6 : 3);
		if (kind == 0) {
			touch(parent, name);
		} else if (kind == 1) {
			assert_int_equal(symlinkat(precious, parent, name), 0);
		} else if (kind == 2) {
			assert_int_equal(mkfifoat(parent, name, 0), 0);
		} else {
			assert_int_equal(mkdirat(parent, name, 0700), 0);
			int inner = openat(parent, name, O_RDONLY);
			grow(inner, precious, depth - 1, seed);
			close(inner);
		}
	}
	assert_int_equal(fchmod(parent, (mode_t)rng_below(seed, 8) << 6), 0);
}

TEST(random_trees_of_links_and_locked_folders_go_and_nothing_else_does)
{
	make_precious();
	char *precious = realpath("precious", NULL);
	for (uint64_t round = 0, seed = 7; round < 30; round++) {
		int fd = open("tree", O_RDONLY);
		grow(fd, precious, 4, &seed);
		close(fd);
		assert_removes_tree();
		assert_precious_untouched();
		assert_int_equal(mkdir("tree", 0700), 0);
	}
	free(precious);
}

#define IN_FOLDER(test) cmocka_unit_test_setup_teardown(test, enter_folder, leave_folder)

int main(void)
{
	const struct CMUnitTest tests[] = {
		IN_FOLDER(a_missing_tree_is_no_error),
		IN_FOLDER(a_tree_that_is_itself_a_link_is_only_unlinked),
		IN_FOLDER(a_tree_deeper_than_any_path_is_removed),
		IN_FOLDER(random_trees_of_links_and_locked_folders_go_and_nothing_else_does),
	};
	umask(0);
	/* Root passes every permission check, and so would pass these tests unearned. */
	if (geteuid() == 0)
		setfsuid(NOBODY);
	int failures = cmocka_run_group_tests(tests, NULL, NULL);
	setfsuid(geteuid());
	return failures;
}
