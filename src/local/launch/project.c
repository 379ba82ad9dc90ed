#include "local/launch/project.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/files.h"
#include "base/paths.h"
#include "local/git/directories.h"
#include "local/git/identity.h"
#include "local/launch/populate.h"
#include "local/launch/with.h"
#include "local/storage/settings.h"
#include "local/system/path_set.h"

#define OR_WRITABLE_GIT "work in a --copy, or allow changes to git with --writable-git"

const char *project_path(const struct sandbox_settings *settings)
{
	static const char *const needed[] = {"/usr",     "/etc",         "/proc",
	                                     "/sys",     "/dev/shm",     "/tmp",
	                                     "/var/tmp", "/run/dunemux", (SANDBOX_HOME)};
	const char *project = sandbox_folder(settings);
	for (size_t i = 0; project && i < COUNT_OF(needed); i++)
		if (path_within(needed[i], project))
			project = NULL;
	return project && !path_within(project, SANDBOX_WORKSPACE) ? project : SANDBOX_WORKSPACE;
}

/* Mounts a path of the user's at each place where the sandbox sees it. */
static void bind_everywhere(struct bubblewrap *command, const struct sandbox_settings *settings,
                            const char *option, const char *path)
{
	const char *rest = settings->directory ? path_within(path, settings->directory) : NULL;
	if (!rest || strcmp(project_path(settings), SANDBOX_WORKSPACE) != 0)
		BUBBLEWRAP_ADD(command, option, path, path);
	if (rest) {
		BUBBLEWRAP_ADD(command, option, path);
		strv_pushf(command->argv, SANDBOX_WORKSPACE "%s", rest);
	}
}

/* A folder above a read-only mount could be renamed and made anew, unless it is a mount too. */
static void guard_git(struct bubblewrap *command, const struct sandbox_settings *settings,
                      const struct strv *writable, const struct strv *guarded)
{
	struct strv above = {0};
	for (size_t i = 0; i < guarded->count; i++) {
		const char *path = guarded->items[i];
		const char *slash = path + strlen(path_set_above(writable, path));
		while (*slash && (slash = strchr(slash + 1, '/')))
			strv_pushf(&above, "%.*s", (int)(slash - path), path);
	}
	path_set_sort(&above);
	for (size_t i = 0; i < above.count; i++)
		bind_everywhere(command, settings, "--bind", above.items[i]);
	for (size_t i = 0; i < guarded->count; i++)
		bind_everywhere(command, settings, "--ro-bind", guarded->items[i]);
	strv_finish(&above);
}

static bool can_guard(const struct git_directories *git, struct error *error)
{
	if (git->link) {
		error_set(error, ERROR_UNSUPPORTED, "cannot make %s read-only: it is a link",
		          git->link);
		return error_advise(error, "if it is not yours, remove it; else " OR_WRITABLE_GIT);
	}
	if (git->closed) {
		error_set(error, ERROR_DENIED, "cannot look for git directories in %s",
		          git->closed);
		return error_advise(error, "open that folder with chmod u+rx");
	}
	if (!git->too_many)
		return true;
	error_set(error, ERROR_LIMIT, "cannot make more than %d git directories read-only",
	          GIT_PATH_LIMIT);
	return error_advise(error, "choose a smaller folder, " OR_WRITABLE_GIT);
}

/* It is git's system config, so a ~/.gitconfig in the sandbox wins over it. */
void project_send_git_config(const struct sandbox_settings *settings, int *fd)
{
	if (*fd < 0)
		return;
	struct buffer config = {0};
	/* The index has the user's id for each file, and git would read all that show another. */
	buffer_append_text(&config,
	                   "[include]\n\tpath = /etc/gitconfig\n[core]\n\tcheckStat = minimal\n");
	git_identity_append(&config, sandbox_folder(settings));
	write_all(*fd, buffer_span(&config));
	buffer_finish(&config);
	close(*fd);
	*fd = -1;
}

static void mount_writable(struct bubblewrap *command, const struct folder *folder,
                           const struct sandbox_settings *settings, const struct strv *writable,
                           const struct git_directories *git)
{
	const char *workspace = settings_workspace(settings, folder),
		   *place = project_path(settings);
	for (size_t i = 0; i < git->outer.count; i++)
		if (settings_check_shown(git->outer.items[i], &(struct error){0}))
			BUBBLEWRAP_ADD(command, settings->writable_git ? "--bind" : "--ro-bind",
			               git->outer.items[i], git->outer.items[i]);
	for (size_t i = 0; i < writable->count; i++)
		if (strcmp(writable->items[i], workspace) != 0)
			BUBBLEWRAP_ADD(command, "--bind", writable->items[i], writable->items[i]);
	/* A mount and no link, which find, du and tar would not follow. */
	BUBBLEWRAP_ADD(command, "--bind", workspace, SANDBOX_WORKSPACE);
	if (strcmp(place, SANDBOX_WORKSPACE) != 0)
		BUBBLEWRAP_ADD(command, "--bind", workspace, place);
	if (!settings->writable_git)
		guard_git(command, settings, writable, &git->inner);
}

bool project_mount(struct bubblewrap *command, const struct folder *folder,
                   const struct sandbox_settings *settings, struct error *error)
{
	struct strv writable = {0};
	struct git_directories git;
	with_list_writable(settings, &writable);
	git_directories_find(&writable, &git);
	bool mounted = (settings->writable_git || can_guard(&git, error)) &&
	               with_mount(command, folder, settings, &writable, error);
	if (mounted)
		mount_writable(command, folder, settings, &writable, &git);
	git_directories_finish(&git);
	strv_finish(&writable);
	return mounted &&
	       bubblewrap_write_later(command, SANDBOX_GIT_CONFIG, command->git_config_fd, error);
}
