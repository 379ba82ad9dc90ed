#include "cli/commands/setup/doctor/checks.h"
#include "cli/output.h"
#include "store/key_store.h"
#include "store/remembered.h"
#include "tui/shell/tui.h"

static void check_files(struct findings *findings, struct invocation *invocation)
{
	findings->section = "Files";
	struct config *config = client_config(invocation->client);
	/* Making one is what checks the bindings. */
	struct keymap *keymap = tui_keymap_create();
	keymap_load(keymap, config);
	keymap_destroy(keymap);
	for (size_t i = 0; i < config->problem_count; i++)
		findings_add(findings, VERDICT_FAILED, NULL, "%s", config->problems[i].text);
	if (config->problem_count == 0)
		findings_add(findings, VERDICT_OK, NULL, "config: %s", config->path);

	struct error error;
	bool empty;
	if (!key_store_is_empty(&empty, &error))
		findings_add_error(findings, VERDICT_FAILED, &error);
	struct strv sandboxes = {0};
	json_t *stored = state_file_read(&remembered_file, &error);
	if (!stored || !remembered_sandboxes(stored, "", &sandboxes, &error))
		findings_add_error(findings, VERDICT_FAILED, &error);
	json_decref(stored);
	strv_finish(&sandboxes);
}

static bool run(struct invocation *invocation, struct error *error)
{
	static void (*const checks[])(struct findings *, struct invocation *) = {
		check_tmux, check_files, check_local_sandboxes, check_endpoints};
	struct findings findings = {
		.json = arguments_has(invocation->arguments, "json") ? json_array() : NULL,
	};
	invocation->config_reported = true;
	check_terminal(&findings);
	for (size_t i = 0; i < COUNT_OF(checks) && !invocation->interruption; i++)
		checks[i](&findings, invocation);
	if (findings.json)
		output_json(findings.json);
	invocation->status = findings.failures > 0 ? STATUS_FAILURE : STATUS_SUCCESS;
	return true;
}

const struct command command_doctor = {
	.name = "doctor",
	.summary = "Check the terminal, local isolation and every endpoint",
	.details =
		"It says how to mend what it finds, and exits with 1 if anything fails. It starts\n"
		"no container.\n",
	.flags = listing_flags,
	.no_endpoint = true,
	.run = run,
};
