#include "local/storage/settings.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "base/paths.h"
#include "base/text.h"
#include "local/system/path_set.h"
#include "proto/entry.h"
#include "proto/json.h"

enum {
	SETTINGS_VERSION = 2
};

static bool is_among_own_folders(const char *real, struct error *error)
{
	struct strv own = {0};
	folder_list_own(&own);
	bool belongs = path_set_above(&own, real);
	strv_finish(&own);
	if (belongs) {
		error_set(error, ERROR_CONFLICT, "%s is among dunemux's own files", real);
		error_advise(error, "copy it elsewhere first");
	}
	return belongs;
}

bool settings_check_shown(const char *real, struct error *error)
{
	char *given = path_absolute("~"), *home = path_resolve_partly(given);
	struct strv own = {0};
	folder_list_own(&own);
	const char *held = path_within(home, real) ? home : path_set_beneath(&own, real);
	if (held) {
		error_set(error, ERROR_CONFLICT, "a sandbox cannot have %s: it holds %s %s", real,
		          held == home ? "your home," : "dunemux's own", held);
		error_advise(error, "name a folder within it");
	}
	bool allowed = !held && !is_among_own_folders(real, error);
	strv_finish(&own);
	free(home);
	free(given);
	return allowed;
}

/* They keep their links, since a dotfile is to be seen under the name that programs look for. */
static bool resolve_shown(struct strv *paths, struct error *error)
{
	bool allowed = true;
	for (size_t i = 0; allowed && i < paths->count; i++) {
		char *full = path_absolute(paths->items[i]), *real = path_resolve_partly(full);
		xstrset(&paths->items[i], full);
		allowed = settings_check_shown(real, error);
		free(real);
		free(full);
	}
	return allowed;
}

static bool resolve_directory(const char *wanted, struct sandbox_settings *resolved,
                              struct error *error)
{
	struct stat status;
	free((char *)resolved->directory);
	resolved->directory = realpath(wanted, NULL);
	if (!resolved->directory || stat(resolved->directory, &status) != 0)
		return error_set(error, ERROR_SYSTEM, "cannot use %s as the workspace: %s", wanted,
		                 strerror(errno));
	if (!S_ISDIR(status.st_mode))
		return error_set(error, ERROR_SYSTEM,
		                 "cannot use %s as the workspace: it is not a folder", wanted);
	return resolved->no_isolation ? !is_among_own_folders(resolved->directory, error)
	                              : settings_check_shown(resolved->directory, error);
}

bool settings_resolve(const struct sandbox_settings *wanted, struct sandbox_settings *resolved,
                      struct error *error)
{
	*resolved = sandbox_settings_clone(wanted);
	return sandbox_settings_check(wanted, error) && resolve_shown(&resolved->with, error) &&
	       resolve_shown(&resolved->with_writable, error) &&
	       (!wanted->directory || resolve_directory(wanted->directory, resolved, error));
}

void settings_choose_network(struct sandbox_settings *settings)
{
	if (settings->no_isolation)
		settings->network = SANDBOX_NETWORK_HOST;
	else if (settings->network == SANDBOX_NETWORK_UNSPECIFIED)
		settings->network = SANDBOX_NETWORK_NONE;
}

static bool refuse_mismatch(const char *name, const struct setting *setting, const json_t *stored,
                            struct error *error)
{
	char *path = setting->is_path ? json_path_value(stored) : NULL;
	const char *value = path ? path : json_string_value(stored);
	error_set(error, ERROR_CONFLICT, "sandbox \"%s\" exists, %s --%s%s%s", name,
	          !stored || json_is_false(stored) ? "without"
	          : value || json_is_true(stored)  ? "with"
	                                           : "with another",
	          setting->name, value ? " " : "", value ? value : "");
	free(path);
	if (setting->change == SETTING_IS_FIXED)
		return error_advise(
			error, "choose another name, or remove it first with: dunemux rm %s@local",
			name);
	return error_advise(
		error, "choose another name, or change it with: dunemux set %s@local --%s%s", name,
		setting->name,
		setting->type == SETTING_SWITCH || setting->type == SETTING_NETWORK ? "" : " ...");
}

bool settings_check_match(const char *name, const struct sandbox_settings *stored,
                          const struct sandbox_settings *wanted, struct error *error)
{
	struct sandbox_settings joined = sandbox_settings_clone(stored);
	sandbox_settings_merge(&joined, wanted);
	bool match = true;
	for (const struct setting *setting = setting_table; match && setting->name; setting++) {
		json_t *asked = setting_to_json(setting, &joined);
		json_t *has = setting_to_json(setting, stored);
		match = !asked || json_equal(asked, has) ||
		        refuse_mismatch(name, setting, has, error);
		json_decref(asked);
		json_decref(has);
	}
	sandbox_settings_finish(&joined);
	return match;
}

/* Version 1 had "isolated", and the network as a word. Nonsense there leaves them unreadable. */
static void upgrade_version_1(json_t *object)
{
	const json_t *isolated = json_object_get(object, "isolated");
	const char *network = json_get_string(object, "network");
	bool internet = text_equals(network, "internet"), host = text_equals(network, "host");
	if (!json_is_boolean(isolated) || !(internet || host || text_equals(network, "none")))
		return;
	json_object_update_new(object, json_pack("{sb sb sb}", "internet", internet, "hostNetwork",
	                                         host, "noIsolation", json_is_false(isolated)));
	json_object_del(object, "isolated");
	json_object_del(object, "network");
}

/* A key that we do not know may be a later release's restriction, which must not be passed over. */
static bool decode(json_t *object, const char *path, struct sandbox_settings *settings,
                   struct error *error)
{
	if (json_integer_value(json_object_get(object, "version")) == 1)
		upgrade_version_1(object);
	json_object_del(object, "version");
	size_t understood = sandbox_settings_from_json(object, SETTINGS_OF_LOCAL, settings);
	if (!settings->network || (settings->directory && settings->directory[0] != '/') ||
	    (settings->no_isolation && settings->network != SANDBOX_NETWORK_HOST))
		return error_set(error, ERROR_CORRUPT, "%s is damaged", path);
	if (understood == json_object_size(object))
		return true;
	error_set(error, ERROR_UNSUPPORTED, "%s has a setting that this dunemux cannot read", path);
	return error_advise(error, "upgrade dunemux to use this sandbox, or correct that file");
}

bool settings_read(const struct folder *folder, struct sandbox_settings *settings,
                   struct error *error)
{
	*settings = (struct sandbox_settings){0};
	json_t *object = folder_read_json(folder->settings, SETTINGS_VERSION, error);
	bool valid = object && decode(object, folder->settings, settings, error);
	json_decref(object);
	if (valid)
		return true;
	sandbox_settings_finish(settings);
	if (error->kind == ERROR_UNSUPPORTED)
		return false;
	error->kind = ERROR_CORRUPT;
	return error_advise(error, "save what you need from its folder, then: dunemux rm %s@local",
	                    folder->name);
}

bool settings_write(const struct folder *folder, const struct sandbox_settings *settings,
                    struct error *error)
{
	json_t *object = sandbox_settings_to_json(settings, SETTINGS_OF_LOCAL);
	json_object_set_new(object, "version", json_integer(SETTINGS_VERSION));
	return folder_write_settings(folder, object, error);
}

bool settings_check_directory(const struct sandbox_settings *settings, struct error *error)
{
	const char *directory = settings->directory;
	char *real = directory ? realpath(directory, NULL) : NULL;
	bool same = text_equals(real, directory);
	if (!same) {
		error_set(error, ERROR_SYSTEM, "cannot use %s as the workspace: %s", directory,
		          real ? "it has become a link" : strerror(errno));
		error_advise(
			error,
			"put the folder back, or say where it is: dunemux set SANDBOX --dir PATH");
	}
	free(real);
	return same &&
	       (!directory || settings->no_isolation || settings_check_shown(directory, error) ||
	        error_advise(error, "name a folder within it: dunemux set SANDBOX --dir PATH"));
}

const char *settings_workspace(const struct sandbox_settings *settings, const struct folder *folder)
{
	return settings->directory ? settings->directory : folder->workspace;
}
