/*
 * A repository that a sandbox has written. The parts are its index, a shared index, ignore rules, a
 * name to match, a gitfile, and the file by which that one's git directory refers back.
 */
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "client/changes/side/names.h"
#include "harness.h"
#include "local/git/directories.h"
#include "tree/git_index.h"
#include "tree/ignore.h"

#define TOP SCRATCH "/project"
#define USERS_OWN SCRATCH "/private/.git"

static void track(struct ignore_rules *rules, struct span index, struct span shared)
{
	struct manifest names = {0};
	char shared_id[CHECKSUM_SIZE];
	struct error error;
	if (!git_index_read(index, &names, shared_id, &error) ||
	    (shared_id[0] && !git_index_read_shared(index, shared, &names, &error)))
		check_error(&error);
	else
		CHECK(strspn(shared_id, "0123456789abcdef") == strlen(shared_id));
	for (size_t i = 0; i < names.count; i++)
		if (name_is_contained(names.items[i].name))
			ignore_rules_track(rules, TOP, names.items[i].name);
	manifest_finish(&names);
}

/* A copy goes by the rules that were stored at its start, so those must judge the same. */
static void match(struct ignore_rules *rules, const char *name)
{
	bool ignored = ignore_rules_match(rules, name, false);
	json_t *object = ignore_rules_to_json(rules);
	struct ignore_rules *stored = ignore_rules_from_json(TOP, object);
	CHECK(ignore_rules_match(stored, name, false) == ignored);
	ignore_rules_match(rules, name, true);
	ignore_rules_destroy(stored);
	json_decref(object);
	name_may_be_git(name);
	name_runs_unasked(name, "hooks");
}

/* Whatever the sandbox writes, it is shown no repository of the user's. */
static void find_directories(struct span index, struct span gitfile, struct span gitdir)
{
	struct git_directories found;
	write_scratch_file(USERS_OWN "/config", span_of("[core]\n"));
	write_scratch_file(TOP "/.git/index", index);
	write_scratch_file(TOP "/.git/worktrees/a/gitdir", gitdir);
	write_scratch_file(TOP "/sub/.git", gitfile);
	git_directories_find(&(struct strv){(char *[]){TOP, NULL}, 1}, &found);
	CHECK(found.outer.count == 0 && found.inner.count > 0);
	git_directories_finish(&found);
}

void fuzz_git(struct span input)
{
	struct span index, shared, patterns, gitfile;
	take_part(&input, &index);
	take_part(&input, &shared);
	take_part(&input, &patterns);
	char *name = take_text(&input);
	take_part(&input, &gitfile);

	struct ignore_rules *rules = ignore_rules_create(TOP);
	filter_add_file(ignore_rules_add_top(rules, TOP, patterns.length % 2), patterns);
	filter_add_file(ignore_rules_add_folder(rules, TOP "/sub"), patterns);
	track(rules, index, shared);
	if (name_is_contained(name))
		match(rules, name);
	ignore_rules_destroy(rules);
	free(name);
	if (gitfile.length > 0)
		find_directories(index, gitfile, input);
}
