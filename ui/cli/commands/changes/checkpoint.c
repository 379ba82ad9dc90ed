#include <stdlib.h>

#include "cli/commands/changes/reporting.h"
#include "cli/prompt.h"
#include "cli/table.h"
#include "client/changes/checkpoints.h"

static void on_saved(void *context, const struct error *error, const struct checkpoint *checkpoint)
{
	if (!error)
		output_line("%u", checkpoint->number);
	outcome_set(context, error);
}

static bool save(struct invocation *invocation, struct error *error)
{
	struct checkpoint_request request = {0};
	if (!read_copy_operand(invocation, &request.sandbox, error))
		return false;
	struct outcome outcome = {0};
	client_save_checkpoint(invocation->client, invocation->scope, &request, on_saved, &outcome);
	return outcome_await(&outcome, invocation, error);
}

static void print_as_json(void *context, const struct error *error,
                          const struct checkpoint *checkpoints, size_t count)
{
	if (!error) {
		json_t *array = json_array();
		for (size_t i = 0; i < count; i++)
			json_array_append_new(
				array,
				json_pack("{s:I, s:o, s:o}", "number",
			                  (json_int_t)checkpoints[i].number, "created",
			                  output_json_time(checkpoints[i].created_ms), "session",
			                  output_json_text(checkpoints[i].session)));
		output_json(array);
	}
	outcome_set(context, error);
}

static void print_as_table(void *context, const struct error *error,
                           const struct checkpoint *checkpoints, size_t count)
{
	static const char *const headings[] = {"CHECKPOINT", "TAKEN", "SESSION"};
	struct table table = {.columns = COUNT_OF(headings)};
	if (count > 0)
		table_add_headings(&table, headings);
	else if (!error)
		output_remark("no checkpoints yet; take one with: dunemux checkpoint save SANDBOX");
	for (size_t i = 0; i < count; i++) {
		table_add(&table, EMPHASIS_STRONG, "%u", checkpoints[i].number);
		table_add_time(&table, checkpoints[i].created_ms);
		table_add(&table, EMPHASIS_NONE, "%s",
		          checkpoints[i].session[0] ? checkpoints[i].session : "-");
	}
	table_print(&table);
	outcome_set(context, error);
}

static bool list(struct invocation *invocation, struct error *error)
{
	struct sandbox_ref sandbox;
	if (!read_copy_operand(invocation, &sandbox, error))
		return false;
	struct outcome outcome = {0};
	client_list_checkpoints(invocation->client, invocation->scope, &sandbox,
	                        arguments_has(invocation->arguments, "json") ? print_as_json
	                                                                     : print_as_table,
	                        &outcome);
	return outcome_await(&outcome, invocation, error);
}

static void on_restored(void *context, const struct error *error, const struct checkpoint *undo)
{
	if (!error)
		output_message("restored; the files as they were just before are checkpoint %u",
		               undo->number);
	outcome_set(context, error);
}

static bool restore(struct invocation *invocation, struct error *error)
{
	struct sandbox_ref sandbox;
	unsigned number;
	if (!read_copy_operand(invocation, &sandbox, error) ||
	    !read_checkpoint_number(invocation->arguments->operands[1], 1, &number, error))
		return false;
	char *question = xasprintf("Replace the files of %s with those of checkpoint %u?",
	                           sandbox.name, number);
	bool agreed =
		arguments_has(invocation->arguments, "yes") || prompt_confirm(question, error);
	free(question);
	if (!agreed)
		return false;
	struct outcome outcome = {0};
	client_restore_checkpoint(invocation->client, invocation->scope, &sandbox, number,
	                          on_restored, &outcome);
	return outcome_await(&outcome, invocation, error);
}

const struct command command_checkpoint_save = {
	.name = "checkpoint save",
	.operands = "SANDBOX",
	.summary = "Keep the state of a copy's files, and print its number",
	.min_operands = 1,
	.max_operands = 1,
	.run = save,
};

const struct command command_checkpoint_ls = {
	.name = "checkpoint ls",
	.operands = "SANDBOX",
	.summary = "List a copy's checkpoints",
	.flags = listing_flags,
	.min_operands = 1,
	.max_operands = 1,
	.run = list,
};

const struct command command_checkpoint_restore = {
	.name = "checkpoint restore",
	.operands = "SANDBOX N",
	.summary = "Put a copy's files back as they were",
	.details =
		"It first takes a checkpoint, so it can be undone. Ignored files and .git stay.\n",
	.flags = (const struct flag[]){{"yes", 'y', NULL, "do not ask"}, {0}},
	.min_operands = 2,
	.max_operands = 2,
	.run = restore,
};
