#include <stdlib.h>
#include <string.h>

#include "backend/sandboxes.h"
#include "cli/limit_text.h"
#include "cli/lookup.h"
#include "cli/table.h"
#include "proto/json.h"

struct info_request {
	struct outcome outcome;
	const char *endpoint;
	bool as_json;
};

/* As setting_to_texts, with the values of variables masked. */
static struct strv shown_values(const struct setting *setting, const struct sandbox *sandbox)
{
	struct strv values = {0};
	setting_to_texts(setting, &sandbox->settings, &values);
	for (size_t i = 0; setting == setting_named("env") && i < values.count; i++) {
		char *item = values.items[i];
		int length = (int)strcspn(item, "=");
		values.items[i] = xasprintf("%.*s%s", length, item, item[length] ? "=***" : "");
		free(item);
	}
	return values;
}

static json_t *settings_as_json(const struct sandbox *sandbox)
{
	json_t *object = json_object();
	for (const struct setting *setting = setting_table; setting->name; setting++) {
		struct strv values = shown_values(setting, sandbox);
		if (values.count > 0)
			json_object_set_new(object, setting->name,
			                    setting->type == SETTING_LIST
			                            ? json_string_array(strv_items(&values))
			                    : setting->type == SETTING_TEXT
			                            ? output_json_text(values.items[0])
			                            : setting_to_json(setting, &sandbox->settings));
		strv_finish(&values);
	}
	return object;
}

static void print_as_json(const struct sandbox *sandbox, const char *endpoint)
{
	json_t *object = json_pack(
		"{s:o, s:o, s:s, s:o, s:o}", "name", output_json_text(sandbox->name), "endpoint",
		output_json_text(endpoint), "state", sandbox_state_name(sandbox->state), "folder",
		output_json_text(sandbox_folder(&sandbox->settings)), "settings",
		settings_as_json(sandbox));
	json_object_update(object, sandbox->report);
	output_json(object);
}

static void add_row(struct table *table, const char *label, const char *value)
{
	table_add(table, EMPHASIS_FAINT, "%s", label);
	table_add(table, EMPHASIS_NONE, "%s", value);
}

static void add_facts(struct table *table, const char *label, json_t *value)
{
	const char *key;
	json_t *member;
	json_object_foreach (value, key, member) {
		char *longer = xasprintf("%s%s%s", label, label[0] ? " " : "", key);
		add_facts(table, longer, member);
		free(longer);
	}
	for (size_t i = 0; i < json_array_size(value); i++)
		add_facts(table, label, json_array_get(value, i));
	if (json_is_string(value))
		add_row(table, label, json_string_value(value));
	else if (json_is_boolean(value))
		add_row(table, label, json_is_true(value) ? "yes" : "no");
	else if (json_is_number(value)) {
		table_add(table, EMPHASIS_FAINT, "%s", label);
		table_add(table, EMPHASIS_NONE, "%.15g", json_number_value(value));
	}
}

static void add_limits(struct table *table, json_t *limits)
{
	const char *name;
	json_t *limit;
	json_object_foreach (limits, name, limit) {
		char *text = limit_describe(name, limit);
		table_add(table, EMPHASIS_FAINT, "%s limit", name);
		table_add(table, EMPHASIS_NONE, "%s", text);
		free(text);
	}
}

static void print_as_table(const struct sandbox *sandbox, const char *endpoint)
{
	struct table table = {.columns = 2};
	const char *network = sandbox_label(&sandbox->settings);
	table_add(&table, EMPHASIS_FAINT, "sandbox");
	table_add(&table, EMPHASIS_STRONG, "%s%s%s", sandbox->name,
	          endpoint_separator(sandbox->name), endpoint);
	table_add(&table, EMPHASIS_FAINT, "state");
	table_add(&table, EMPHASIS_NONE, "%s%s%s", sandbox_state_name(sandbox->state),
	          network ? "; " : "", network ? network : "");
	if (sandbox->notice)
		add_row(&table, "notice", sandbox->notice);
	for (const struct setting *setting = setting_table; setting->name; setting++) {
		struct strv values = shown_values(setting, sandbox);
		for (size_t i = 0; i < values.count; i++)
			add_row(&table, setting->name,
			        values.items[i][0] ? values.items[i] : "yes");
		strv_finish(&values);
	}
	json_t *facts = json_copy(sandbox->report);
	json_object_del(facts, "limits");
	add_facts(&table, "", facts);
	json_decref(facts);
	add_limits(&table, json_object_get(sandbox->report, "limits"));
	table_print(&table);
}

static void on_reported(void *context, const struct error *error, const struct sandbox *sandbox)
{
	struct info_request *request = context;
	if (!error && request->as_json)
		print_as_json(sandbox, request->endpoint);
	else if (!error)
		print_as_table(sandbox, request->endpoint);
	outcome_set(&request->outcome, error);
}

static bool run(struct invocation *invocation, struct error *error)
{
	struct sandbox_ref sandbox;
	struct backend *backend =
		lookup_backend(invocation, invocation->arguments->operands[0], &sandbox, error);
	if (!backend)
		return false;
	struct info_request request = {.endpoint = backend_name(backend),
	                               .as_json = arguments_has(invocation->arguments, "json")};
	backend_report_sandbox(backend, invocation->scope, sandbox.name, on_reported, &request);
	return outcome_await(&request.outcome, invocation, error);
}

const struct command command_info = {
	.name = "info",
	.operands = "SANDBOX",
	.summary = "Show a sandbox's settings, and what it uses",
	.details = "The values of variables are masked. It does not start the sandbox.\n"
		   "\n"
		   "  dunemux info app\n",
	.flags = listing_flags,
	.min_operands = 1,
	.max_operands = 1,
	.run = run,
};
