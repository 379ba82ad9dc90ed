#include "store/profiles.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>

#include "base/files.h"
#include "base/paths.h"
#include "base/text.h"
#include "proto/settings_edit.h"
#include "store/env_file.h"
#include "store/plain_text.h"

enum {
	MAX_PROFILES = 100
};

struct profile {
	struct profile *next;
	char *name;
	struct sandbox_settings settings;
	struct strv off; /* the names of the switches that it turns off */
};

/* As with the names of sections, letter case and `_` for `-` do not matter. */
static bool is_called(const struct profile *profile, const char *name)
{
	const char *own = profile->name;
	for (; *own && (strncasecmp(own, name, 1) == 0 || (*own == '-' && *name == '_')); own++)
		name++;
	return !*own && !*name;
}

static struct profile *find(const struct config *config, const char *name)
{
	struct profile *profile = name ? config->profiles : NULL;
	while (profile && !is_called(profile, name))
		profile = profile->next;
	return profile;
}

void profiles_list(const struct config *config, struct strv *names)
{
	for (const struct profile *profile = config->profiles; profile; profile = profile->next)
		strv_push(names, profile->name);
}

const struct sandbox_settings *profile_settings(const struct config *config, const char *name)
{
	const struct profile *profile = find(config, name);
	return profile ? &profile->settings : NULL;
}

bool profile_turns_off(const struct config *config, const char *name, const char *setting)
{
	const struct profile *profile = find(config, name);
	return profile && strv_contains(&profile->off, setting);
}

bool profile_apply(const struct config *config, const char *name, struct sandbox_settings *settings,
                   struct error *error)
{
	const struct profile *profile = find(config, name);
	if (profile) {
		settings_put_beneath(settings, &profile->settings);
		return true;
	}
	struct strv names = {0};
	profiles_list(config, &names);
	char *all = strv_join(&names, ", ");
	error_set(error, ERROR_USAGE, "there is no [profile.%s] in %s", name, config->path);
	error_advise(error, "add it%s%s", all[0] ? ", or use one of: " : "", all);
	free(all);
	strv_finish(&names);
	return false;
}

struct profile *profile_enter(struct config *config, const char *name)
{
	struct profile **link = &config->profiles;
	size_t count = 0;
	for (; *link && !is_called(*link, name); link = &(*link)->next)
		count++;
	if (!*link && count < MAX_PROFILES) {
		*link = xcalloc(1, sizeof(**link));
		(*link)->name = xstrdup(name);
	}
	return *link;
}

void profiles_destroy(struct profile *first)
{
	for (struct profile *next; first; first = next) {
		next = first->next;
		free(first->name);
		sandbox_settings_finish(&first->settings);
		strv_finish(&first->off);
		free(first);
	}
}

static bool read_switch(struct profile *profile, const struct setting *setting, const char *text,
                        struct error *error)
{
	bool on;
	if (!config_parse_switch(text, &on)) {
		error_set(error, ERROR_USAGE, "%s cannot be \"%s\"", setting->name, text);
		return error_advise(error, "use on or off");
	}
	if (on)
		return setting_parse(setting, NULL, &profile->settings, error);
	setting_clear(setting, &profile->settings);
	if (!strv_contains(&profile->off, setting->name))
		strv_push(&profile->off, setting->name);
	return true;
}

/* The config is read from any folder. Only a sandbox's project may depend on which. */
static bool check_path(const char *name, const char *path, bool may_be_here, struct error *error)
{
	if (path[0] == '/' || path[0] == '~' || (may_be_here && text_equals(path, ".")))
		return true;
	error_set(error, ERROR_USAGE, "%s cannot be \"%s\"", name, path);
	return error_advise(error, "start a path with / or ~/, and put one with spaces in quotes");
}

/* `setting` is NULL for env-file. */
static bool read_items(const struct setting *setting, const struct strv *items,
                       struct sandbox_settings *settings, struct error *error)
{
	bool valid = true;
	for (size_t i = 0; valid && i < items->count; i++) {
		const char *item = items->items[i], *equals = strchr(item, '=');
		if (!setting) {
			valid = check_path("env-file", item, false, error) &&
			        env_file_read(item, settings, error);
		} else if (setting->has_names &&
		           (equals ? equals[1] && strchr("\"'", equals[1])
		                   : i > 0 && strchr(items->items[i - 1], '='))) {
			error_set(error, ERROR_USAGE,
			          "it is not clear where this variable's value ends");
			valid = error_advise(error, "write it as \"NAME=all of the value\"");
		} else {
			valid = (!setting->is_path ||
			         check_path(setting->name, item, false, error)) &&
			        setting_parse(setting, item, settings, error);
		}
	}
	return valid;
}

bool profile_read_line(struct profile *profile, const struct config_line *line, struct error *error)
{
	const struct setting *setting = setting_named(line->name);
	if (!setting && !text_equals(line->name, "env-file"))
		return setting_refuse_name(line->name, error);
	struct sandbox_settings before = sandbox_settings_clone(&profile->settings);
	struct strv items = {0};
	config_split_items(&items, line->value);
	char *text = strv_join(&items, " ");
	bool valid;
	if (!setting || setting->type == SETTING_LIST)
		valid = read_items(setting, &items, &profile->settings, error);
	else if (setting->type == SETTING_SWITCH || setting->type == SETTING_NETWORK)
		valid = read_switch(profile, setting, text, error);
	else
		valid = (!setting->is_path || check_path(setting->name, text, true, error)) &&
		        setting_parse(setting, text, &profile->settings, error);
	/* A line with a mistake is left out whole. */
	valid = valid && sandbox_settings_check(&profile->settings, error);
	sandbox_settings_finish(valid ? &before : &profile->settings);
	if (!valid)
		profile->settings = before;
	free(text);
	strv_finish(&items);
	return valid;
}

bool settings_read_line(struct sandbox_settings *settings, const struct config_line *line,
                        struct error *error)
{
	struct profile profile = {.settings = *settings};
	bool valid = profile_read_line(&profile, line, error);
	*settings = profile.settings;
	return valid;
}

/* A section may come twice, so the lines can go at the end, whatever is there. */
static bool append_lines(struct buffer *text, const struct strv *lines, struct error *error)
{
	if (memchr(buffer_text(text), '\0', text->length)) {
		struct buffer saved_as_utf16 = *text;
		*text = (struct buffer){0};
		bool decoded = plain_text_decode(text, buffer_span(&saved_as_utf16), error);
		buffer_finish(&saved_as_utf16);
		if (!decoded)
			return false;
	}
	buffer_printf(text, "%s[profile." DEFAULT_PROFILE "]\n", text->length > 0 ? "\n" : "");
	for (size_t i = 0; i < lines->count; i++)
		buffer_printf(text, "%s\n", lines->items[i]);
	return true;
}

bool profile_append_to_file(const char *path, const struct strv *lines, struct error *error)
{
	char *folder = path_dirname(path);
	struct stat status = {.st_mode = S_IRUSR | S_IWUSR};
	struct buffer text = {0};
	bool written = (stat(path, &status) == 0 ? file_read(path, CONFIG_SIZE_LIMIT, &text, error)
	                                         : directory_create(folder, S_IRWXU, error)) &&
	               append_lines(&text, lines, error) &&
	               file_replace(path, buffer_span(&text), status.st_mode & 0777, error);
	buffer_finish(&text);
	free(folder);
	return written;
}
