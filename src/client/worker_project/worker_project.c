#include "client/worker_project/worker_project.h"

#include <dirent.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "base/files.h"
#include "base/paths.h"
#include "base/text.h"
#include "local/system/remove_tree.h"
#include "loop/data_dir.h"

enum {
	MAX_FILE_SIZE = 16 << 20,
	FOLDER_MODE = 0755,
	FILE_MODE = 0644,
};

static const char our_folder[] = "dunemux";

struct copying {
	int (*wanted)(const struct dirent *entry); /* of the top folder */
	struct strv *kept;
};

static int is_child(const struct dirent *entry)
{
	return !text_equals(entry->d_name, ".") && !text_equals(entry->d_name, "..");
}

static int is_users(const struct dirent *entry)
{
	return is_child(entry) && !text_equals(entry->d_name, our_folder);
}

/* In a build tree the page lies among its sources and tools. */
static int is_of_page(const struct dirent *entry)
{
	static const char *const endings[] = {".css", ".html", ".js", ".svg", ".txt"};
	for (size_t i = 0; i < COUNT_OF(endings); i++)
		if (text_equals(strrchr(entry->d_name, '.'), endings[i]))
			return true;
	return false;
}

static bool exists(const char *path)
{
	struct stat status;
	return lstat(path, &status) == 0;
}

static bool has_contents(const char *path, struct span wanted)
{
	struct buffer contents = {0};
	struct error ignored;
	bool same = file_read(path, MAX_FILE_SIZE, &contents, &ignored) &&
	            contents.length == wanted.length &&
	            memcmp(buffer_text(&contents), wanted.data, wanted.length) == 0;
	buffer_finish(&contents);
	return same;
}

static bool copy_file(const char *from, const char *to, mode_t mode, struct strv *kept,
                      struct error *error)
{
	struct buffer contents = {0};
	bool copied = file_read(from, MAX_FILE_SIZE, &contents, error);
	if (copied && !exists(to))
		copied = file_replace(to, buffer_span(&contents),
		                      mode & S_IXUSR ? FOLDER_MODE : FILE_MODE, error);
	else if (copied && !has_contents(to, buffer_span(&contents)))
		strv_push(kept, to);
	buffer_finish(&contents);
	return copied;
}

/* Never overwrites. */
static bool copy_tree(const char *from, const char *to, struct copying copying, struct error *error)
{
	struct stat status;
	if (stat(from, &status) != 0)
		return error_set_errno(error, errno, "cannot read %s", from);
	if (!S_ISDIR(status.st_mode))
		return copy_file(from, to, status.st_mode, copying.kept, error);
	struct dirent **entries;
	int count = scandir(from, &entries, copying.wanted, alphasort);
	if (count < 0)
		return error_set_errno(error, errno, "cannot read %s", from);
	bool copied = directory_create(to, FOLDER_MODE, error);
	for (int i = 0; i < count; i++) {
		char *source = path_join(from, entries[i]->d_name);
		char *destination = path_join(to, entries[i]->d_name);
		copied = copied && copy_tree(source, destination,
		                             (struct copying){is_child, copying.kept}, error);
		free(destination);
		free(source);
		free(entries[i]);
	}
	free(entries);
	return copied;
}

static bool add_viewer(const char *folder, struct worker_project *project, struct error *error)
{
	char *page = data_dir_find("web", "ui/web");
	char *script = page ? path_join(page, "viewer.js") : NULL;
	char *destination = path_join(folder, "web");
	project->has_viewer = script && exists(script);
	bool added = project->has_viewer
	                     ? copy_tree(page, destination,
	                                 (struct copying){is_of_page, &project->kept}, error)
	                     : directory_create(destination, FOLDER_MODE, error);
	free(destination);
	free(script);
	free(page);
	return added;
}

static bool check_ours(const char *folder, struct worker_project *project, struct error *error)
{
	char *marker = path_join(folder, "VERSION");
	project->upgraded = exists(marker);
	free(marker);
	if (project->upgraded || !exists(folder))
		return true;
	error_set(error, ERROR_CONFLICT, "%s is in the way, and was not written by dunemux",
	          folder);
	return error_advise(error, "move it away, or choose another folder");
}

static bool move(const char *from, const char *to, struct error *error)
{
	return rename(from, to) == 0 || error_set_errno(error, errno, "cannot replace %s", to);
}

/* The new folder is whole before the old one goes, so a failure leaves a project that deploys. */
static bool replace_ours(const char *shipped, const char *agent, const char *folder,
                         struct worker_project *project, struct error *error)
{
	char *source = path_join(shipped, our_folder);
	char *fresh = xasprintf("%s.init-new", folder);
	char *old = xasprintf("%s.init-old", folder);
	char *agent_copy = path_join(fresh, "agent/dunemux-agent");
	bool replaced =
		tree_remove(fresh, error) && tree_remove(old, error) &&
		copy_tree(source, fresh, (struct copying){is_child, &project->kept}, error) &&
		add_viewer(fresh, project, error) &&
		copy_file(agent, agent_copy, S_IXUSR, &project->kept, error) &&
		(!project->upgraded || move(folder, old, error)) && move(fresh, folder, error) &&
		tree_remove(old, error);
	free(agent_copy);
	free(old);
	free(fresh);
	free(source);
	return replaced;
}

bool worker_project_write(const char *directory, struct worker_project *project,
                          struct error *error)
{
	char *shipped = data_dir_find("worker", "src/worker/project");
	if (!shipped) {
		error_set(error, ERROR_NOT_FOUND, "the Worker's files are not installed");
		return error_advise(error, "install all of dunemux, with: meson install");
	}
	char *folder = path_join(directory, our_folder);
	/* Cloudflare's containers are x86-64, whatever this machine is. */
	char *agent = data_dir_find_agent("x86_64", error);
	bool written =
		agent && check_ours(folder, project, error) &&
		copy_tree(shipped, directory, (struct copying){is_users, &project->kept}, error) &&
		replace_ours(shipped, agent, folder, project, error);
	free(agent);
	free(folder);
	free(shipped);
	return written;
}
