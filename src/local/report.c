#include "local/report.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/statvfs.h>

#include "base/paths.h"
#include "local/git/directories.h"
#include "local/launch/populate.h"
#include "local/launch/with.h"
#include "local/limits/limits.h"
#include "local/storage/run.h"
#include "local/storage/settings.h"
#include "local/system/path_set.h"
#include "proto/json.h"

enum {
	SEARCHED_FOLDER_LIMIT = 200000
};

/* Any .git that the next start would not guard either. It walks all of the folders. */
static void list_unguarded(const struct strv *writable, const struct strv *guarded,
                           const struct work *work, struct strv *unguarded)
{
	struct strv folders = {0};
	strv_extend(&folders, strv_items(writable));
	for (size_t i = 0;
	     i < folders.count && unguarded->count < GIT_PATH_LIMIT && !work_cancelled(work); i++) {
		if (path_set_above(guarded, folders.items[i]) ||
		    path_set_above(unguarded, folders.items[i]))
			continue;
		char *dot_git = path_join(folders.items[i], ".git");
		struct stat status;
		if (lstat(dot_git, &status) == 0 && !strv_contains(guarded, dot_git))
			strv_push(unguarded, dot_git);
		free(dot_git);
		path_list_entries(folders.items[i], true, SEARCHED_FOLDER_LIMIT, &folders);
	}
	strv_finish(&folders);
}

/* Of those that the next start would guard, a running sandbox can write any that are newer. */
static void list_read_only(const struct folder *folder, const struct sandbox_settings *settings,
                           const struct strv *guarded, struct strv *read_only)
{
	struct sandbox_run run = {0};
	bool running = run_read(folder, &run, &(struct error){0}) && process_alive(run.agent);
	for (size_t i = 0; i < guarded->count; i++) {
		const char *path = guarded->items[i];
		const char *rest =
			settings->directory ? path_within(path, settings->directory) : NULL;
		char *inside = xasprintf("/proc/%d/root%s%s", run.agent.pid,
		                         rest ? SANDBOX_WORKSPACE : "", rest ? rest : path);
		struct statvfs system;
		if (!running || (statvfs(inside, &system) == 0 && system.f_flag & ST_RDONLY))
			strv_push(read_only, path);
		free(inside);
	}
	run_finish(&run);
}

static void report_git(json_t *report, const struct folder *folder,
                       const struct sandbox_settings *settings, const struct work *work)
{
	struct strv writable = {0}, read_only = {0}, unguarded = {0};
	struct git_directories git;
	with_list_writable(settings, &writable);
	git_directories_find(&writable, &git);
	if (!settings->writable_git && !settings->no_isolation)
		list_read_only(folder, settings, &git.inner, &read_only);
	list_unguarded(&writable, &read_only, work, &unguarded);
	json_object_set_new(report, "git",
	                    json_pack("{so so}", "read-only",
	                              json_string_array(strv_items(&read_only)), "writable",
	                              json_string_array(strv_items(&unguarded))));
	git_directories_finish(&git);
	strv_finish(&unguarded);
	strv_finish(&read_only);
	strv_finish(&writable);
}

json_t *report_compose(const struct folder *folder, const struct local_sandbox *sandbox,
                       const struct work *work)
{
	json_t *report = json_object();
	json_object_set_new(report, "files", json_lossy_string(folder->path));
	report_git(report, folder, &sandbox->settings, work);
	struct sandbox_run run = {0};
	struct error ignored;
	if (sandbox->running && run_read(folder, &run, &ignored))
		json_object_set_new(report, "limits", limits_report(&sandbox->settings, run.agent));
	run_finish(&run);
	return report;
}

static void warn_of_sharing(const char *name, const char *directory, struct strv *notices)
{
	struct strv names = {0};
	folder_list(FOLDER_OF_SANDBOX, &names, &(struct error){0});
	for (size_t i = 0; i < names.count && notices->count == 0; i++) {
		struct folder folder;
		struct sandbox_settings other;
		folder_init(&folder, FOLDER_OF_SANDBOX, names.items[i]);
		if (settings_read(&folder, &other, &(struct error){0}) && other.directory &&
		    strcmp(folder.name, name) != 0 &&
		    (path_within(directory, other.directory) ||
		     path_within(other.directory, directory)))
			strv_pushf(
				notices,
				"it shares its folder with sandbox \"%s\", so each can run code in the other",
				folder.name);
		sandbox_settings_finish(&other);
		folder_finish(&folder);
	}
	strv_finish(&names);
}

char *report_on_directory(const char *name, const struct sandbox_settings *settings)
{
	if (!settings->directory || settings->no_isolation)
		return NULL;
	struct strv notices = {0};
	warn_of_sharing(name, settings->directory, &notices);
	char *dot_git = path_join(settings->directory, ".git");
	struct stat status;
	if (!settings->writable_git && lstat(dot_git, &status) == 0)
		strv_push(
			&notices,
			"git is read-only in it: commit outside, in a --copy, or with --writable-git. It can "
			"still make a new .git in a subfolder, so use --copy for code that nobody has read");
	char *text = notices.count > 0 ? strv_join(&notices, "; ") : NULL;
	free(dot_git);
	strv_finish(&notices);
	return text;
}
