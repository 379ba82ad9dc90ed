#include "local/git/directories.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/files.h"
#include "base/paths.h"
#include "base/text.h"
#include "local/system/path_set.h"
#include "tree/git_index.h"

enum {
	SMALL_FILE_LIMIT = 1024 * 1024,
	/* Of the folders that are looked into for repositories which nothing refers to. */
	NEARBY_FOLDER_LIMIT = 2000,
	GITLINK_MODE = 0160000,
};

struct git_search {
	const struct strv *folders;
	struct git_directories *found;
	struct strv visited; /* work trees, and the git directories whose worktrees were listed */
};

static void visit_work_tree(struct git_search *search, const char *top);

/* Empty unless it is a plain file: a pipe in its place would never end. */
static struct buffer read_plain(const char *folder, const char *name, size_t limit)
{
	char *path = path_join(folder, name);
	struct buffer contents = {0};
	struct stat status;
	if (stat(path, &status) == 0 && S_ISREG(status.st_mode))
		file_read(path, limit, &contents, &(struct error){0});
	free(path);
	return contents;
}

/* A sandbox could close a folder to hide what is in it from the next start, and then open it. */
static void note_if_closed(struct git_search *search, const char *path)
{
	char *above = xstrdup(path);
	struct stat status;
	for (char *end;
	     lstat(above, &status) != 0 && errno == EACCES && (end = strrchr(above, '/'));)
		*end = '\0';
	if (access(above, R_OK | X_OK) != 0 && lstat(above, &status) == 0 &&
	    S_ISDIR(status.st_mode) && status.st_uid == getuid() &&
	    path_set_above(search->folders, above))
		xstrset(&search->found->closed, above);
	free(above);
}

/* The real path that follows `key` in the file, up to the line's end and from `folder`; or NULL. */
static char *read_reference(struct git_search *search, const char *folder, const char *name,
                            const char *key)
{
	struct buffer contents = read_plain(folder, name, SMALL_FILE_LIMIT);
	const char *at = strstr(buffer_text(&contents), key);
	char *text = at ? xstrndup(at + strlen(key), strcspn(at + strlen(key), "\r\n")) : NULL;
	char *path = text && text[0] ? path_join(folder, text) : NULL;
	char *real = path ? realpath(path, NULL) : NULL;
	if (path && !real)
		note_if_closed(search, path);
	free(path);
	free(text);
	buffer_finish(&contents);
	return real;
}

/* False if it was visited before, or there is no room left. */
static bool enter(struct git_search *search, const char *path)
{
	search->found->too_many |= search->found->inner.count > GIT_PATH_LIMIT;
	if (search->found->too_many || strv_contains(&search->visited, path))
		return false;
	strv_push(&search->visited, path);
	return true;
}

static void guard(struct git_search *search, const char *path)
{
	if (path_set_above(search->folders, path) && !path_set_above(&search->found->inner, path))
		strv_push(&search->found->inner, path);
}

static void visit_submodule(struct git_search *search, const char *top, const char *name)
{
	char *path = path_join(top, name), *real = realpath(path, NULL);
	note_if_closed(search, path);
	if (text_equals(path, real) && path_set_above(search->folders, path)) {
		struct strv entries = {0};
		path_list_entries(path, false, 1, &entries);
		/* `git status` would enter a repository that appeared there. */
		if (entries.count > 0)
			visit_work_tree(search, path);
		else if (enter(search, path))
			guard(search, path);
		strv_finish(&entries);
	}
	free(real);
	free(path);
}

/* The index says which they are. .gitmodules is the sandbox's to rewrite. */
static void visit_submodules(struct git_search *search, const char *top, const char *directory,
                             const char *index_name)
{
	static const char stored_mode[] = {0, 0, (char)(GITLINK_MODE >> 8), 0};
	struct buffer index = read_plain(directory, index_name, GIT_INDEX_MAX_LENGTH);
	struct span bytes = buffer_span(&index);
	struct manifest names = {0};
	char shared_id[CHECKSUM_SIZE] = "";
	/* Most have none, and are then not worth the time that parsing takes. */
	if (memmem(bytes.data, bytes.length, stored_mode, sizeof(stored_mode)))
		git_index_read(bytes, &names, shared_id, &(struct error){0});
	buffer_finish(&index);
	for (size_t i = 0; i < names.count; i++)
		if (names.items[i].mode == GITLINK_MODE)
			visit_submodule(search, top, names.items[i].name);
	manifest_finish(&names);
}

/* A split index is several files. */
static void visit_indexes(struct git_search *search, const char *top, const char *directory)
{
	struct strv entries = {0};
	path_list_entries(directory, false, NEARBY_FOLDER_LIMIT, &entries);
	for (size_t i = 0; i < entries.count; i++) {
		const char *name = strrchr(entries.items[i], '/') + 1;
		if (text_equals(name, "index") || span_starts_with(span_of(name), "sharedindex."))
			visit_submodules(search, top, directory, name);
	}
	strv_finish(&entries);
}

static void visit_worktrees(struct git_search *search, const char *common)
{
	char *parent = path_join(common, "worktrees");
	struct strv entries = {0};
	path_list_entries(parent, true, NEARBY_FOLDER_LIMIT, &entries);
	for (size_t i = 0; i < entries.count; i++) {
		char *gitfile = read_reference(search, entries.items[i], "gitdir", "");
		char *top = gitfile ? path_dirname(gitfile) : NULL;
		if (top && path_set_above(search->folders, top))
			visit_work_tree(search, top);
		free(top);
		free(gitfile);
	}
	strv_finish(&entries);
	free(parent);
}

/* A worktree's own git directory is COMMON/worktrees/NAME. */
static char *common_directory(const char *directory)
{
	char *parent = path_dirname(directory), *name = path_basename(parent);
	char *common = text_equals(name, "worktrees") ? path_dirname(parent) : xstrdup(directory);
	free(name);
	free(parent);
	return common;
}

/* A sandbox could write a gitfile that names any repository of the user's, to be shown it. */
static bool refers_back(struct git_search *search, const char *directory, const char *top,
                        const char *gitfile)
{
	char *of_worktree = read_reference(search, directory, "gitdir", "");
	char *of_submodule = read_reference(search, directory, "config", "\tworktree = ");
	bool refers = text_equals(of_worktree, gitfile) || text_equals(of_submodule, top);
	free(of_submodule);
	free(of_worktree);
	return refers;
}

static void visit_directory(struct git_search *search, const char *top, const char *dot_git,
                            const char *directory)
{
	char *common = common_directory(directory);
	guard(search, common);
	guard(search, directory);
	if (path_set_above(search->folders, top) && !path_set_above(search->folders, directory) &&
	    refers_back(search, directory, top, dot_git))
		strv_push(&search->found->outer, common);
	if (enter(search, common))
		visit_worktrees(search, common);
	visit_indexes(search, top, directory);
	free(common);
}

static void visit_work_tree(struct git_search *search, const char *top)
{
	char *dot_git = path_join(top, ".git"), *directory = NULL;
	struct stat status;
	if (lstat(dot_git, &status) != 0) {
		if (errno == EACCES)
			note_if_closed(search, top);
	} else if (enter(search, top)) {
		if (!S_ISLNK(status.st_mode))
			guard(search, dot_git);
		else if (path_set_above(search->folders, dot_git))
			xstrset(&search->found->link, dot_git);
		directory = S_ISREG(status.st_mode)
		                    ? read_reference(search, top, ".git", "gitdir: ")
		                    : realpath(dot_git, NULL);
	}
	if (directory)
		visit_directory(search, top, dot_git, directory);
	free(directory);
	free(dot_git);
}

static void visit_around(struct git_search *search, const char *folder)
{
	char *above = xstrdup(folder);
	for (char *end = above + strlen(above); end && end > above; end = strrchr(above, '/')) {
		*end = '\0';
		visit_work_tree(search, above);
	}
	free(above);

	struct strv below = {0};
	note_if_closed(search, folder);
	path_list_entries(folder, true, NEARBY_FOLDER_LIMIT, &below);
	for (size_t i = 0, children = below.count; i < below.count; i++) {
		if (path_set_above(&search->found->inner, below.items[i]))
			continue;
		visit_work_tree(search, below.items[i]);
		if (i >= children)
			continue;
		note_if_closed(search, below.items[i]);
		path_list_entries(below.items[i], true, NEARBY_FOLDER_LIMIT, &below);
	}
	strv_finish(&below);
}

void git_directories_find(const struct strv *folders, struct git_directories *found)
{
	*found = (struct git_directories){0};
	struct git_search search = {folders, found};
	for (size_t i = 0; i < folders->count; i++)
		visit_around(&search, folders->items[i]);
	strv_finish(&search.visited);
	path_set_reduce(&found->inner);
	path_set_reduce(&found->outer);
}

void git_directories_finish(struct git_directories *found)
{
	strv_finish(&found->inner);
	strv_finish(&found->outer);
	free(found->link);
	free(found->closed);
}
