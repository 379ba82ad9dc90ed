#include "local/settings.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "base/encoding.h"
#include "base/files.h"
#include "base/text.h"
#include "proto/json.h"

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
	*settings = (struct local_settings){0};
}

const char *path_within(const char *path, const char *directory)
{
	size_t length = strcmp(directory, "/") == 0 ? 0 : strlen(directory);
	bool within =
		strncmp(path, directory, length) == 0 && (!path[length] || path[length] == '/');
	return within ? path + length : NULL;
}

static bool belongs_to_sandboxes(const char *directory)
{
	char *parent = folder_parent();
	char *real = realpath(parent, NULL);
	bool belongs = real && path_within(directory, real);
	free(real);
	free(parent);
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
	if (!belongs_to_sandboxes(resolved->directory))
		return true;
	error_set(error, ERROR_CONFLICT, "%s is part of a sandbox, and would be removed with it",
	          wanted);
	return error_advise(error, "copy it elsewhere first");
}

bool settings_resolve(const struct local_settings *wanted, struct local_settings *resolved,
                      struct error *error)
{
	*resolved = (struct local_settings){
		.no_isolation = wanted->no_isolation,
		.network = wanted->no_isolation ? LOCAL_NETWORK_HOST : wanted->network,
	};
	if (wanted->no_isolation && wanted->network == LOCAL_NETWORK_INTERNET) {
		error_set(error, ERROR_USAGE,
		          "--internet is a private network, and needs isolation");
		return error_advise(error, "--no-isolation alone has this machine's network");
	}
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
	else
		return true;
	return error_advise(error, "choose another name, or remove it first with: dunemux rm %s",
	                    name);
}

/* A path need not be UTF-8, as JSON must, so it is stored percent-encoded. */
static bool decode_directory(const char *encoded, struct local_settings *settings)
{
	struct buffer path = {0};
	bool valid =
		encoded && percent_decode(&path, span_of(encoded)) && buffer_text(&path)[0] == '/';
	settings->directory = buffer_take(&path);
	return valid;
}

static bool decode(const json_t *object, struct local_settings *settings)
{
	const json_t *isolated = json_object_get(object, "isolated");
	const json_t *directory = json_object_get(object, "directory");
	settings->no_isolation = json_is_false(isolated);
	if (!json_is_boolean(isolated) ||
	    (directory && !decode_directory(json_string_value(directory), settings)))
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
	return error_advise(error, "save what you need from its folder, then: dunemux rm %s",
	                    folder->name);
}

bool settings_write(const struct folder *folder, const struct local_settings *settings,
                    struct error *error)
{
	struct buffer directory = {0}, text = {0};
	if (settings->directory)
		percent_encode(&directory, span_of(settings->directory), "/");
	json_append_and_release(&text, json_pack("{si sb ss ss*}", "version", SETTINGS_VERSION,
	                                         "isolated", !settings->no_isolation, "network",
	                                         networks[settings->network].stored, "directory",
	                                         directory.data));
	buffer_append_byte(&text, '\n');
	bool written = file_replace(folder->settings, buffer_span(&text), S_IRUSR | S_IWUSR, error);
	buffer_finish(&text);
	buffer_finish(&directory);
	return written;
}

const char *settings_workspace(const struct local_settings *settings, const struct folder *folder)
{
	return settings->directory ? settings->directory : folder->workspace;
}
