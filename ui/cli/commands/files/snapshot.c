#include "base/units.h"
#include "cli/lookup.h"
#include "cli/table.h"
#include "client/manage/manage.h"

static bool save(struct invocation *invocation, struct error *error)
{
	const char *name = invocation->arguments->operands[1];
	struct sandbox_ref sandbox;
	if (!snapshot_name_check(name, error) ||
	    !lookup_sandbox(invocation, invocation->arguments->operands[0], &sandbox, error))
		return false;
	struct outcome outcome = {0};
	client_save_snapshot(invocation->client, invocation->scope, &sandbox, name, outcome_set,
	                     &outcome);
	if (!outcome_await(&outcome, invocation, error))
		return false;
	output_remark("saved; \"new NAME --from %s\" on this endpoint starts a copy", name);
	return true;
}

static void print_as_json(void *context, const struct error *error,
                          const struct snapshot *snapshots, size_t count)
{
	if (!error) {
		json_t *array = json_array();
		for (const struct snapshot *at = snapshots; count > 0; at++, count--)
			json_array_append_new(array,
			                      json_pack("{s:o, s:o, s:I, s:o, s:o}", "name",
			                                output_json_text(at->name), "sandbox",
			                                output_json_text(at->sandbox), "size",
			                                (json_int_t)at->size, "created",
			                                output_json_time(at->created_ms), "expires",
			                                output_json_time(at->expires_ms)));
		output_json(array);
	}
	outcome_set(context, error);
}

static void print_as_table(void *context, const struct error *error,
                           const struct snapshot *snapshots, size_t count)
{
	static const char *const headings[] = {"SNAPSHOT", "OF", "SIZE", "TAKEN", "EXPIRES"};
	struct table table = {.columns = COUNT_OF(headings)};
	if (!error && count == 0)
		output_remark(
			"no snapshots yet; take one with: dunemux snapshot save SANDBOX NAME");
	else if (!error)
		table_add_headings(&table, headings);
	for (size_t i = 0; !error && i < count; i++) {
		table_add(&table, EMPHASIS_STRONG, "%s", snapshots[i].name);
		table_add(&table, EMPHASIS_NONE, "%s", snapshots[i].sandbox);
		table_add(&table, EMPHASIS_NONE, "%s", format_size(snapshots[i].size).text);
		table_add_time(&table, snapshots[i].created_ms);
		table_add_time(&table, snapshots[i].expires_ms);
	}
	table_print(&table);
	outcome_set(context, error);
}

static bool list(struct invocation *invocation, struct error *error)
{
	struct outcome outcome = {0};
	bool as_json = arguments_has(invocation->arguments, "json");
	client_list_snapshots(invocation->client, invocation->scope, NULL,
	                      as_json ? print_as_json : print_as_table, &outcome);
	return outcome_await(&outcome, invocation, error);
}

static bool forget(struct invocation *invocation, struct error *error)
{
	struct target target;
	if (!target_parse(invocation->arguments->operands[0], TARGET_SANDBOX, &target, error))
		return false;
	struct outcome outcome = {0};
	client_remove_snapshot(invocation->client, invocation->scope, target.endpoint,
	                       target.sandbox, outcome_set, &outcome);
	return outcome_await(&outcome, invocation, error);
}

const struct command command_snapshot_save = {
	.name = "snapshot save",
	.operands = "SANDBOX NAME",
	.summary = "Keep a copy of a sandbox's files",
	.details = "For local sandboxes and the Worker. Running programs are not part of it.\n"
		   "\n"
		   "  dunemux snapshot save web ready\n"
		   "  dunemux new trial --from ready\n",
	.min_operands = 2,
	.max_operands = 2,
	.run = save,
};

const struct command command_snapshot_ls = {
	.name = "snapshot ls",
	.summary = "List the snapshots",
	.flags = listing_flags,
	.run = list,
};

const struct command command_snapshot_rm = {
	.name = "snapshot rm",
	.operands = "NAME[@ENDPOINT]",
	.summary = "Remove a snapshot",
	.details =
		"Cloudflare cannot delete one: there it is forgotten, and expires in its time.\n",
	.min_operands = 1,
	.max_operands = 1,
	.run = forget,
};
