#include "cli/commands/sessions/project_consent.h"

#include <stdlib.h>
#include <string.h>

#include "base/paths.h"
#include "base/text.h"
#include "cli/commands/sessions/set.h"
#include "cli/output.h"
#include "cli/prompt.h"
#include "store/profiles.h"
#include "store/state_file.h"
#include "tui/shell/layout_file.h"
#include "tui/shell/tui.h"

/* Under "accepted", for each `key_of`: the file's "checksum", and the "settings" that it gave. */
static const struct state_file consents_file = {.name = "projects.json", .version = 1};

static void key_of(const struct project_wishes *wishes, char key[CHECKSUM_SIZE])
{
	char *text = xasprintf("%s\n%s", backend_name(wishes->backend), wishes->folder);
	digest_of(span_of(text), key);
	free(text);
}

/* Borrowed from `root`; NULL if there is none. It may date from a sandbox that is gone. */
static const json_t *consent_in(const json_t *root, const struct project_wishes *wishes)
{
	char key[CHECKSUM_SIZE];
	key_of(wishes, key);
	return json_object_get(json_object_get(root, "accepted"), key);
}

static struct sandbox_settings settings_of(const json_t *consent)
{
	struct sandbox_settings settings = {0};
	sandbox_settings_from_json(json_object_get(consent, "settings"), SETTINGS_OF_ALL,
	                           &settings);
	return settings;
}

static uint64_t number_of(const struct setting *setting, const struct sandbox_settings *settings)
{
	json_t *value = setting_to_json(setting, settings);
	uint64_t number = (uint64_t)json_integer_value(value);
	json_decref(value);
	return number;
}

/* A project's layout does not know the user's [commands], whose names it could only guess. */
static bool compile(struct invocation *invocation, const struct project_file *file, bool confined,
                    struct chain *layout, struct error *error)
{
	struct keymap *keymap = tui_keymap_create();
	if (!confined)
		keymap_define(keymap, client_config(invocation->client), false);
	bool valid = layout_compile(file, keymap_commands(keymap), confined, layout, error);
	keymap_destroy(keymap);
	return valid;
}

static void show_wishes(const struct project_wishes *wishes, const char *path, bool differs)
{
	output_message(differs ? "%s has changed, and now asks for:" : "%s asks for:", path);
	struct strv lines = {0};
	for (size_t i = 0; i < wishes->file.layout.count; i++)
		strv_pushf(&lines, "  in its sandbox: %s", wishes->file.layout.items[i]);
	/* The settings go last, where no long layout can push them off the screen. */
	for (const struct setting *setting = setting_table; setting->name; setting++) {
		struct strv values = {0};
		setting_to_texts(setting, &wishes->file.settings, &values);
		bool holds = backend_enforces(wishes->backend, setting);
		for (size_t i = 0; i < values.count; i++)
			strv_pushf(&lines, "  --%s %s%s", setting->name, values.items[i],
			           holds ? "" : " (passed over: it cannot hold on this endpoint)");
		strv_finish(&values);
	}
	if (lines.count == 0)
		strv_push(&lines, "  nothing, which lifts the limits that it set");
	for (size_t i = 0; i < lines.count; i++) {
		output_text(stderr, EMPHASIS_NONE, lines.items[i]);
		fputc('\n', stderr);
	}
	strv_finish(&lines);
}

static bool needs_consent(const struct project_wishes *wishes, const json_t *consent)
{
	struct sandbox_settings earlier = settings_of(wishes->sandbox ? consent : NULL);
	bool had_limits = false;
	for (const struct setting *setting = setting_table; setting->name; setting++)
		had_limits |= number_of(setting, &earlier) > 0;
	sandbox_settings_finish(&earlier);
	return had_limits || wishes->layout.count > 0 ||
	       !sandbox_settings_equal(&wishes->file.settings, &(struct sandbox_settings){0});
}

/* --yes may stand in an alias, so it covers no text that a sandbox could have written. */
static bool ask(struct invocation *invocation, const struct project_wishes *wishes,
                const char *path, bool differs, struct error *error)
{
	const struct sandbox_settings *settings = &wishes->file.settings;
	const char *checksum = wishes->file.checksum[0] ? wishes->file.checksum : "none";
	bool is_first = !wishes->sandbox && !differs;
	show_wishes(wishes, path, differs);
	/* However long that list was, these two counts stand beside the question. */
	char *question =
		xasprintf("Allow it? (hosts to reach: %zu; patterns of ignored files: %zu)",
	                  settings->allowed_hosts.count, settings->includes.count);
	bool allowed = text_equals(arguments_value(invocation->arguments, "agree"), checksum) ||
	               (is_first && arguments_has(invocation->arguments, "yes")) ||
	               prompt_confirm(question, error);
	free(question);
	return allowed ||
	       error_advise(error, "to allow it, add %s%s; to do without it, --no-project-file",
	                    is_first ? "--yes" : "--agree ", is_first ? "" : checksum);
}

bool project_wishes_read(struct invocation *invocation, struct project_wishes *wishes,
                         struct error *error)
{
	char *path = path_join(wishes->folder, PROJECT_FILE_NAME);
	const struct sandbox_settings *usual =
		profile_settings(client_config(invocation->client), DEFAULT_PROFILE);
	bool valid = (project_file_read(&wishes->file, path, usual, error) ||
	              error->kind == ERROR_NOT_FOUND) &&
	             compile(invocation, &wishes->file, true, &wishes->layout, error);
	json_t *root = valid ? state_file_read(&consents_file, error) : NULL;
	const json_t *consent = consent_in(root, wishes);
	const char *accepted = json_get_string(consent, "checksum");
	bool differs = accepted && !text_equals(accepted, wishes->file.checksum);
	/* A new sandbox starts with no consent. */
	wishes->changed = wishes->sandbox && accepted ? differs : wishes->file.checksum[0] != '\0';
	valid = root && (!wishes->changed || !needs_consent(wishes, consent) ||
	                 ask(invocation, wishes, path, differs, error));
	for (const struct setting *setting = setting_table; setting->name; setting++)
		if (!backend_enforces(wishes->backend, setting))
			setting_clear(setting, &wishes->file.settings);
	json_decref(root);
	free(path);
	return valid;
}

/* Takes back what the file no longer asks for, and adds what is new. The user's own part stays. */
static bool add_difference(const struct setting *setting, const struct project_wishes *wishes,
                           const struct sandbox_settings *earlier, struct settings_edit *edit,
                           struct error *error)
{
	struct strv before = {0}, after = {0}, present = {0};
	setting_to_texts(setting, earlier, &before);
	setting_to_texts(setting, &wishes->file.settings, &after);
	setting_to_texts(setting, &wishes->sandbox->settings, &present);
	bool is_list = setting->type == SETTING_LIST, valid = true;
	for (size_t i = 0; setting->change != SETTING_IS_FIXED && i < before.count; i++) {
		const char *text = before.items[i];
		int length = (int)(setting->has_names ? strcspn(text, "=") : strlen(text));
		if (!strv_contains(&after, text) && strv_contains(&present, text))
			strv_pushf(&edit->unset, "%s%s%.*s", setting->name, is_list ? "=" : "",
			           is_list ? length : 0, text);
	}
	uint64_t own_limit = is_list || number_of(setting, earlier) ==
	                                             number_of(setting, &wishes->sandbox->settings)
	                             ? 0
	                             : number_of(setting, &wishes->sandbox->settings);
	for (size_t i = 0; valid && i < after.count; i++) {
		const char *text = after.items[i];
		if (strv_contains(&before, text) || strv_contains(&present, text) ||
		    (own_limit && own_limit < number_of(setting, &wishes->file.settings)))
			continue;
		if (setting->change == SETTING_IS_FIXED)
			output_message("--%s %s holds only for a new sandbox", setting->name, text);
		else
			valid = setting_parse(setting, text, &edit->set, error);
	}
	strv_finish(&before);
	strv_finish(&after);
	strv_finish(&present);
	return valid;
}

static bool change_sandbox(struct invocation *invocation, const struct project_wishes *wishes,
                           struct error *error)
{
	json_t *root = state_file_read(&consents_file, error);
	struct sandbox_settings earlier = settings_of(consent_in(root, wishes));
	struct settings_edit edit = {0};
	bool valid = root;
	for (const struct setting *setting = setting_table; valid && setting->name; setting++)
		valid = add_difference(setting, wishes, &earlier, &edit, error);
	struct sandbox_ref sandbox =
		sandbox_ref_make(backend_name(wishes->backend), wishes->sandbox->name);
	if (valid && (edit.unset.count > 0 ||
	              !sandbox_settings_equal(&edit.set, &(struct sandbox_settings){0})))
		valid = set_change_or_restart(invocation, &sandbox, &edit, error);
	settings_edit_finish(&edit);
	sandbox_settings_finish(&earlier);
	json_decref(root);
	return valid;
}

static bool remember(void *context, json_t *root, struct error *error)
{
	const struct project_wishes *wishes = context;
	char key[CHECKSUM_SIZE];
	key_of(wishes, key);
	if (!json_is_object(json_object_get(root, "accepted")))
		json_object_set_new(root, "accepted", json_object());
	json_object_set_new(
		json_object_get(root, "accepted"), key,
		json_pack("{ssso}", "checksum", wishes->file.checksum, "settings",
	                  sandbox_settings_to_json(&wishes->file.settings, SETTINGS_OF_ALL)));
	return true;
}

bool project_wishes_grant(struct invocation *invocation, const struct project_wishes *wishes,
                          struct error *error)
{
	if (wishes->sandbox && !wishes->changed)
		return true;
	return (!wishes->sandbox || change_sandbox(invocation, wishes, error)) &&
	       state_file_update(&consents_file, remember, (void *)wishes, error);
}

bool project_wishes_use_layout(struct invocation *invocation, struct project_wishes *wishes,
                               const char *path, struct error *error)
{
	struct project_file file = {0};
	char *name = path_basename(path);
	wishes->layout_is_own = !text_equals(name, PROJECT_FILE_NAME);
	free(name);
	chain_finish(&wishes->layout);
	bool valid = layout_file_read(&file, path, error) &&
	             compile(invocation, &file, !wishes->layout_is_own, &wishes->layout, error) &&
	             (wishes->layout.count > 0 ||
	              error_set(error, ERROR_USAGE, "%s has no commands", path));
	project_file_finish(&file);
	return valid;
}

void project_wishes_finish(struct project_wishes *wishes)
{
	project_file_finish(&wishes->file);
	chain_finish(&wishes->layout);
}
