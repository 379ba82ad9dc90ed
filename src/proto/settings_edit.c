#include "proto/settings_edit.h"

#include <stdlib.h>
#include <string.h>

#include "base/paths.h"
#include "base/text.h"

struct settings_edit settings_edit_clone(const struct settings_edit *edit)
{
	struct settings_edit clone = {.no_network = edit->no_network,
	                              .set = sandbox_settings_clone(&edit->set),
	                              .restart = edit->restart};
	strv_extend(&clone.unset, strv_items(&edit->unset));
	return clone;
}

void settings_edit_finish(struct settings_edit *edit)
{
	strv_finish(&edit->unset);
	sandbox_settings_finish(&edit->set);
}

static bool is_meant(const struct setting *setting, const char *item, const char *value)
{
	return text_equals(item, value) ||
	       (setting->has_names && span_equals((struct span){item, strcspn(item, "=")}, value));
}

static bool unset_value(const struct setting *setting, const char *value,
                        struct sandbox_settings *settings, struct error *error)
{
	struct strv items = {0};
	setting_to_texts(setting, settings, &items);
	setting_clear(setting, settings);
	bool found = false, kept = true;
	for (size_t i = 0; i < items.count; i++) {
		if (is_meant(setting, items.items[i], value))
			found = true;
		else if (setting->type == SETTING_LIST)
			kept = kept && setting_parse(setting, items.items[i], settings, error);
	}
	strv_finish(&items);
	if (found)
		return kept;
	error_set(error, ERROR_USAGE, "it has no --%s %s", setting->name, value);
	return error_advise(error, "see what it has with: dunemux info SANDBOX");
}

bool setting_refuse_name(const char *name, struct error *error)
{
	struct strv names = {0};
	for (const struct setting *setting = setting_table; setting->name; setting++)
		strv_push(&names, setting->name);
	const char *likely = text_suggest(name, strv_items(&names));
	error_set(error, ERROR_USAGE, "there is no setting \"%s\"", name);
	if (likely)
		error_advise(error, "did you mean: %s", likely);
	strv_finish(&names);
	return false;
}

static bool unset(const char *text, struct sandbox_settings *settings, struct error *error)
{
	char *copy = xstrdup(text + strspn(text, "-")), *value = copy;
	const char *name = strsep(&value, "=");
	const struct setting *setting = setting_named(name);
	bool done = setting || setting_refuse_name(name, error);
	if (setting && value)
		done = unset_value(setting, value, settings, error);
	else if (setting)
		setting_clear(setting, settings);
	free(copy);
	return done;
}

static bool is_way_out(const struct setting *setting)
{
	return setting->leads_out || setting->type == SETTING_NETWORK;
}

bool settings_lead_out(const struct sandbox_settings *settings)
{
	for (const struct setting *setting = setting_table; setting->name; setting++)
		if (is_way_out(setting) && setting_is_set(setting, settings))
			return true;
	return false;
}

static void remove_paths(struct strv *list, const struct strv *unwanted)
{
	struct strv full = {0}, kept = {0};
	for (size_t i = 0; i < unwanted->count; i++) {
		char *path = path_absolute(unwanted->items[i]);
		strv_push(&full, path);
		free(path);
	}
	for (size_t i = 0; i < list->count; i++) {
		char *path = path_absolute(list->items[i]);
		if (!strv_contains(&full, path))
			strv_push(&kept, list->items[i]);
		free(path);
	}
	strv_finish(&full);
	strv_finish(list);
	*list = kept;
}

/* A path is shown in one way, and the later flag says which. */
static void merge_later(struct sandbox_settings *settings, const struct sandbox_settings *later)
{
	remove_paths(&settings->with, &later->with_writable);
	remove_paths(&settings->with_writable, &later->with);
	sandbox_settings_merge(settings, later);
}

void settings_put_beneath(struct sandbox_settings *settings, const struct sandbox_settings *earlier)
{
	struct sandbox_settings merged = sandbox_settings_clone(earlier);
	for (const struct setting *setting = setting_table; setting->name; setting++) {
		bool gives_way = settings->network == SANDBOX_NETWORK_NONE && is_way_out(setting);
		for (const struct setting *later = setting_table; later->name; later++)
			gives_way |=
				setting_excludes(setting, later) && setting_is_set(later, settings);
		if (gives_way)
			setting_clear(setting, &merged);
	}
	merge_later(&merged, settings);
	sandbox_settings_finish(settings);
	*settings = merged;
}

bool settings_edit_apply(const struct settings_edit *edit, struct sandbox_settings *settings,
                         struct error *error)
{
	for (size_t i = 0; i < edit->unset.count; i++)
		if (!unset(edit->unset.items[i], settings, error))
			return false;
	for (const struct setting *setting = setting_table; setting->name; setting++)
		if (edit->no_network && is_way_out(setting))
			setting_clear(setting, settings);
	merge_later(settings, &edit->set);
	return sandbox_settings_check(settings, error);
}

const struct setting *settings_find_change(const struct sandbox_settings *before,
                                           const struct sandbox_settings *after,
                                           enum setting_change change)
{
	for (const struct setting *setting = setting_table; setting->name; setting++) {
		json_t *old = setting_to_json(setting, before),
		       *new = setting_to_json(setting, after);
		bool differs = (old || new) && !json_equal(old, new);
		json_decref(old);
		json_decref(new);
		if (differs && setting->change == change)
			return setting;
	}
	return NULL;
}
