#include "cli/commands/sessions/set.h"

#include <stdlib.h>
#include <string.h>

#include "base/paths.h"
#include "cli/output.h"
#include "cli/prompt.h"
#include "cli/starting.h"
#include "client/manage/manage.h"
#include "store/profiles.h"

/* Paths are stored in full, and one that is to be unset may no longer exist. */
static void add_unset(struct strv *unset, const char *text)
{
	char *name = xstrndup(text, strcspn(text, "="));
	const char *value = strchr(text, '=');
	const struct setting *setting = setting_named(name);
	char *full = value && setting && setting->is_path ? path_absolute(value + 1) : NULL;
	strv_pushf(unset, "%s%s%s", full ? name : text, full ? "=" : "", full ? full : "");
	free(full);
	free(name);
}

static void on_changed(void *context, const struct error *error, const struct sandbox *sandbox)
{
	if (!error && sandbox->notice)
		output_message("sandbox %s: %s", sandbox->name, sandbox->notice);
	outcome_set(context, error);
}

static bool change(struct invocation *invocation, const struct sandbox_ref *sandbox,
                   const struct settings_edit *edit, struct error *error)
{
	struct outcome outcome = {0};
	client_change_sandbox(invocation->client, invocation->scope, sandbox, edit, on_changed,
	                      &outcome);
	return outcome_await(&outcome, invocation, error);
}

bool set_change_or_restart(struct invocation *invocation, const struct sandbox_ref *sandbox,
                           struct settings_edit *edit, struct error *error)
{
	if (change(invocation, sandbox, edit, error))
		return true;
	if (error->kind != ERROR_BUSY)
		return false;
	output_message("%s: all that runs in it ends, and its files stay", error->cause);
	edit->restart =
		arguments_has(invocation->arguments, "yes") || prompt_confirm("Restart it?", error);
	return edit->restart && change(invocation, sandbox, edit, error);
}

static bool run(struct invocation *invocation, struct error *error)
{
	const struct arguments *arguments = invocation->arguments;
	struct settings_edit edit = {.no_network = arguments_has(arguments, "no-network")};
	const char *profile = arguments_value(arguments, "profile");
	struct sandbox_ref sandbox;
	if (!starting_read_settings(invocation, FLAGS_OF_SANDBOX | FLAGS_OF_JOBS, &edit.set, error))
		return false;
	if (!edit.no_network && !arguments_has(arguments, "unset") && !profile &&
	    sandbox_settings_equal(&edit.set, &(struct sandbox_settings){0}))
		return error_set(error, ERROR_USAGE, "set needs a setting to change");
	if (!lookup_sandbox(invocation, arguments->operands[0], &sandbox, error))
		return false;
	for (size_t i = 0; i < arguments->flag_count; i++)
		if (strcmp(arguments->flags[i].flag->name, "unset") == 0)
			add_unset(&edit.unset, arguments->flags[i].value);
	for (const struct setting *setting = setting_table; setting->name; setting++)
		if (profile_turns_off(client_config(invocation->client), profile, setting->name))
			strv_push(&edit.unset, setting->name);
	bool changed = set_change_or_restart(invocation, &sandbox, &edit, error);
	strv_finish(&edit.unset);
	return changed;
}

static const struct flag flags[] = {
	{"unset", 0, "NAME[=VALUE]", "take a setting away, or one of its values"},
	{"no-network", 0, NULL, "take away every way out"},
	{"yes", 'y', NULL, "restart it if need be, without asking"},
	SETTING_FLAGS,
	{0},
};

const struct command command_set = {
	.name = "set",
	.operands = "SANDBOX",
	.summary = "Change a sandbox's settings",
	.details =
		"No file is lost. If it must restart for the change, it asks first. A flag that\n"
		"may be repeated adds to what the sandbox has.\n"
		"\n"
		"  dunemux set app --env GITHUB_USER --env CI=1\n"
		"  dunemux set app --unset env=CI\n"
		"  dunemux set app --dir ~/src/moved --yes\n",
	.flags = flags,
	.min_operands = 1,
	.max_operands = 1,
	.run = run,
};
