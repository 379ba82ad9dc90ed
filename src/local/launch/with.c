#include "local/launch/with.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/files.h"
#include "base/paths.h"
#include "base/text.h"
#include "local/launch/home_links.h"
#include "local/storage/settings.h"
#include "local/system/path_set.h"
#include "local/tools/credentials.h"

enum {
	/* Of the entries in a folder's top two levels that are looked at for links. */
	LINK_SEARCH_LIMIT = 300
};

struct shown_paths {
	const struct strv *writable;
	struct strv named; /* as the user or a link names them */
	struct strv real;  /* what to mount */
};

/* NULL if it cannot be shown. Links are followed anew at each start, so it is checked anew. */
static char *resolve(const char *path, const struct strv *writable)
{
	char *real = path_resolve_trusted(path, writable);
	if (real && !settings_check_shown(real, &(struct error){0}))
		xstrset(&real, NULL);
	return real;
}

void with_list_writable(const struct sandbox_settings *settings, struct strv *writable)
{
	/* All that the paths lead to, and then only what they reach without a link in any of that.
	 */
	struct strv reached = {0};
	if (settings->directory) {
		strv_push(&reached, settings->directory);
		strv_push(writable, settings->directory);
	}
	for (size_t i = 0; i < settings->with_writable.count; i++) {
		char *real = path_resolve_partly(settings->with_writable.items[i]);
		strv_push(&reached, real);
		free(real);
	}
	for (size_t i = 0; i < settings->with_writable.count; i++) {
		char *real = resolve(settings->with_writable.items[i], &reached);
		if (real)
			strv_push(writable, real);
		free(real);
	}
	strv_finish(&reached);
	path_set_reduce(writable);
}

static void show(struct shown_paths *shown, const char *path, const char *real)
{
	strv_push(&shown->named, path);
	if (!path_set_above(shown->writable, real) && !path_within(real, "/usr"))
		strv_push(&shown->real, real);
}

/* Dotfile managers fill a config folder with links, and installers ~/.local/bin. */
static void show_link_target(struct shown_paths *shown, const char *link, const char *home)
{
	char text[PATH_MAX] = "";
	if (readlink(link, text, sizeof(text) - 1) <= 0)
		return;
	char *parent = path_dirname(link), *joined = path_join(parent, text);
	char *target = path_absolute(joined), *real = resolve(link, shown->writable);
	if (real && path_within(real, home) && !path_set_above(&shown->real, real) &&
	    !credentials_by_name(link) && !credentials_in(real))
		show(shown, target, real);
	free(real);
	free(target);
	free(joined);
	free(parent);
}

static void show_link_targets(struct shown_paths *shown)
{
	char *given = path_absolute("~"), *home = path_resolve_partly(given);
	for (size_t i = 0, count = shown->real.count; i < count; i++) {
		struct strv entries = {0};
		path_list_entries(shown->real.items[i], false, LINK_SEARCH_LIMIT, &entries);
		for (size_t j = 0, children = entries.count; j < entries.count; j++) {
			show_link_target(shown, entries.items[j], home);
			if (j < children)
				path_list_entries(entries.items[j], false, LINK_SEARCH_LIMIT,
				                  &entries);
		}
		strv_finish(&entries);
	}
	free(home);
	free(given);
}

/* An overlay copies only the files that are written, and keeps them in the sandbox's folder. */
static bool mount_one(struct bubblewrap *command, const struct folder *folder, const char *path,
                      struct error *error)
{
	struct stat status;
	if (command->lacks_overlays || stat(path, &status) != 0 || !S_ISDIR(status.st_mode)) {
		BUBBLEWRAP_ADD(command, "--ro-bind", path, path);
		return true;
	}
	char *upper = xasprintf("%s%s/.written", folder->overlays, path);
	char *work = xasprintf("%s%s/.work", folder->overlays, path);
	bool ready = directory_create(upper, 0755, error) && directory_create(work, 0755, error);
	BUBBLEWRAP_ADD(command, "--overlay-src", path, "--overlay", upper, work, path);
	free(work);
	free(upper);
	return ready;
}

/* For a name that leads through a link which the sandbox does not see. */
static void link_name(struct bubblewrap *command, const struct shown_paths *shown, const char *name)
{
	char *real = realpath(name, NULL);
	if (real && !text_equals(real, name) && !path_set_above(&shown->real, name) &&
	    !path_set_above(shown->writable, name) && !path_within(name, "/usr"))
		BUBBLEWRAP_ADD(command, "--symlink", real, name);
	free(real);
}

static void list_given(const struct sandbox_settings *settings, struct strv *given)
{
	strv_extend(given, strv_items(&settings->with));
	strv_extend(given, strv_items(&settings->with_writable));
}

bool with_mount(struct bubblewrap *command, const struct folder *folder,
                const struct sandbox_settings *settings, const struct strv *writable,
                struct error *error)
{
	struct shown_paths shown = {writable};
	struct strv given = {0};
	list_given(settings, &given);
	for (size_t i = 0; i < given.count; i++) {
		char *real = resolve(given.items[i], writable);
		if (real)
			show(&shown, given.items[i], real);
		free(real);
	}
	strv_finish(&given);
	path_set_reduce(&shown.named);
	home_links_update(folder->home, &shown.named);

	show_link_targets(&shown);
	path_set_reduce(&shown.real);
	path_set_reduce(&shown.named);
	bool mounted = true;
	for (size_t i = 0; mounted && i < shown.real.count; i++)
		mounted = mount_one(command, folder, shown.real.items[i], error);
	for (size_t i = 0; i < shown.named.count; i++)
		link_name(command, &shown, shown.named.items[i]);
	strv_finish(&shown.named);
	strv_finish(&shown.real);
	return mounted;
}

static void append_folder(struct buffer *search_path, struct strv *added, const char *folder)
{
	if (strv_contains(added, folder) || strchr(folder, ':') || access(folder, X_OK) != 0)
		return;
	strv_push(added, folder);
	buffer_printf(search_path, "%s:", folder);
}

void with_append_search_path(const struct sandbox_settings *settings, struct buffer *search_path)
{
	struct strv given = {0}, added = {0};
	list_given(settings, &given);
	char *ours = xstrdup(getenv("PATH"));
	for (char *rest = ours, *entry; (entry = strsep(&rest, ":"));)
		if (path_set_above(&given, entry))
			append_folder(search_path, &added, entry);
	for (size_t i = 0; i < given.count; i++) {
		const char *path = given.items[i];
		char *programs = text_equals(strrchr(path, '/'), "/bin") ? xstrdup(path)
		                                                         : path_join(path, "bin");
		append_folder(search_path, &added, programs);
		free(programs);
	}
	free(ours);
	strv_finish(&added);
	strv_finish(&given);
}
