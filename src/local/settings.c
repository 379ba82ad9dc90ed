#include "local/settings.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "base/paths.h"
#include "base/text.h"
#include "proto/entry.h"

enum {
	SETTINGS_VERSION = 1
};

static const struct {
	const char *stored, *described;
} networks[] = {
	[LOCAL_NETWORK_NONE] = {"none", "no network"},
	[LOCAL_NETWORK_INTERNET] = {"internet", "--internet"},
	[LOCAL_NETWORK_HOST] = {"host", "--host-network"},
};

void settings_finish(struct local_settings *settings)
{
	free((char *)settings->directory);
	free((char *)settings->from);
	*settings = (struct local_settings){0};
}

static bool belongs_to_installation(const char *directory)
{
	struct strv own = {0};
	folder_list_installation(&own);
	bool belongs = false;
	for (size_t i = 0; i < own.count; i++)
		belongs = belongs || path_within(directory, own.items[i]);
	strv_finish(&own);
	return belongs;
}

static bool resolve_directory(const char *wanted, struct local_settings *resolved,
                              struct error *error)
{
	struct stat status;
	resolved->directory = realpath(wanted, NULL);
	if (!resolved->directory || stat(resolved->directory, &status) != 0)
		return error_set(error, ERROR_SYSTEM, "cannot use %s as the workspace: %s", wanted,
		                 strerror(errno));
	if (!S_ISDIR(status.st_mode))
		return error_set(error, ERROR_SYSTEM,
		                 "cannot use %s as the workspace: it is not a folder", wanted);
	if (!belongs_to_installation(resolved->directory))
		return true;
	error_set(error, ERROR_CONFLICT, "%s is among dunemux's own files", wanted);
	return error_advise(error, "copy it elsewhere first");
}

bool settings_resolve(const struct local_settings *wanted, struct local_settings *resolved,
                      struct error *error)
{
	*resolved = (struct local_settings){
		.no_isolation = wanted->no_isolation,
		.from = xstrdup(wanted->from),
		.network = wanted->no_isolation ? LOCAL_NETWORK_HOST : wanted->network,
	};
	if (wanted->no_isolation && wanted->network == LOCAL_NETWORK_INTERNET) {
		error_set(error, ERROR_USAGE,
		          "--internet is a private network, and needs isolation");
		return error_advise(error, "--no-isolation alone has this machine's network");
	}
	if (wanted->from && wanted->directory)
		return error_set(error, ERROR_USAGE,
		                 "--from and --dir both say what the workspace holds");
	return !wanted->directory || resolve_directory(wanted->directory, resolved, error);
}

bool settings_check_match(const char *name, const struct local_settings *stored,
                          const struct local_settings *wanted, struct error *error)
{
	if (wanted->no_isolation && !stored->no_isolation)
		error_set(error, ERROR_CONFLICT, "sandbox \"%s\" exists, and is isolated", name);
	else if (wanted->network != LOCAL_NETWORK_NONE && wanted->network != stored->network)
		error_set(error, ERROR_CONFLICT, "sandbox \"%s\" exists, with %s", name,
		          stored->no_isolation ? "--no-isolation"
		                               : networks[stored->network].described);
	else if (wanted->directory && !text_equals(wanted->directory, stored->directory))
		error_set(error, ERROR_CONFLICT, "sandbox \"%s\" exists, with %s as its workspace",
		          name, stored->directory ? stored->directory : "a folder of its own");
	else if (wanted->from && !text_equals(wanted->from, stored->from))
		error_set(error, ERROR_CONFLICT,
		          "sandbox \"%s\" exists, and is not from that snapshot", name);
	else
		return true;
	return error_advise(
		error, "choose another name, or remove it first with: dunemux rm %s@local", name);
}

static bool decode_directory(const json_t *value, struct local_settings *settings)
{
	settings->directory = json_path_value(value);
	return settings->directory && settings->directory[0] == '/';
}

static bool decode(const json_t *object, struct local_settings *settings)
{
	const json_t *isolated = json_object_get(object, "isolated");
	const json_t *directory = json_object_get(object, "directory");
	settings->no_isolation = json_is_false(isolated);
	settings->from = xstrdup(json_get_string(object, "from"));
	if (!json_is_boolean(isolated) || (directory && !decode_directory(directory, settings)))
		return false;
	for (size_t i = 0; i < COUNT_OF(networks); i++) {
		if (text_equals(json_get_string(object, "network"), networks[i].stored)) {
			settings->network = (enum local_network)i;
			return !settings->no_isolation || settings->network == LOCAL_NETWORK_HOST;
		}
	}
	return false;
}

bool settings_read(const struct folder *folder, struct local_settings *settings,
                   struct error *error)
{
	*settings = (struct local_settings){0};
	json_t *object = folder_read_json(folder->settings, SETTINGS_VERSION, error);
	bool valid = object && (decode(object, settings) ||
	                        error_set(error, ERROR_CORRUPT, "%s is damaged", folder->settings));
	json_decref(object);
	if (valid)
		return true;
	settings_finish(settings);
	if (error->kind == ERROR_UNSUPPORTED)
		return false;
	error->kind = ERROR_CORRUPT;
	return error_advise(error, "save what you need from its folder, then: dunemux rm %s@local",
	                    folder->name);
}

bool settings_write(const struct folder *folder, const struct local_settings *settings,
                    struct error *error)
{
	json_t *object =
		json_pack("{si sb ss so* ss*}", "version", SETTINGS_VERSION, "isolated",
	                  !settings->no_isolation, "network", networks[settings->network].stored,
	                  "directory", settings->directory ? json_path(settings->directory) : NULL,
	                  "from", settings->from);
	return folder_write_settings(folder, object, error);
}

bool settings_check_directory(const struct local_settings *settings, struct error *error)
{
	const char *directory = settings->directory;
	char *real = directory ? realpath(directory, NULL) : NULL;
	bool same = text_equals(real, directory);
	if (!same) {
		error_set(error, ERROR_SYSTEM, "cannot use %s as the workspace: %s", directory,
		          real ? "it has become a link" : strerror(errno));
		error_advise(error, "put the folder back, or remove the sandbox");
	}
	free(real);
	return same;
}

const char *settings_workspace(const struct local_settings *settings, const struct folder *folder)
{
	return settings->directory ? settings->directory : folder->workspace;
}
