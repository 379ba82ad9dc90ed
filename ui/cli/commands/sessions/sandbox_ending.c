#include "cli/commands/sessions/sandbox_ending.h"

#include <stdlib.h>

#include "cli/lookup.h"
#include "cli/output.h"
#include "cli/prompt.h"
#include "client/manage/ending.h"

const struct flag sandbox_ending_flags[] = {
	{"yes", 'y', NULL, "do not ask, even if files will be lost"},
	{0},
};

static const struct {
	const char *question, *done;
} words[] = {
	[SANDBOX_STOP] = {"Stop", "stopped"},
	[SANDBOX_REMOVE] = {"Remove", "removed"},
};

struct ending_command {
	struct invocation *invocation;
	enum sandbox_action action;
	struct matched_sandboxes matched;
	bool by_pattern;
	struct outcome outcome;
};

struct awaited_loss {
	struct outcome outcome;
	struct data_loss loss;
};

static struct ref_text name_at(const struct ending_command *ending, size_t index)
{
	return sandbox_ref_format(ending->invocation->client, &ending->matched.refs[index], NULL);
}

/* The usual advice, to leave the session's name out, would here end all of the sandbox. */
static bool parse_operand(const char *text, struct target *target, struct error *error)
{
	if (lookup_refuse_path(text, "rm", error) ||
	    !target_parse(text, TARGET_WITH_PATTERN | TARGET_WITH_NAME, target, error))
		return false;
	if (!target->name[0])
		return true;
	error_set(error, ERROR_USAGE,
	          "\"%s\" is a session or process, and this ends whole sandboxes", text);
	return error_advise(error, "end just that with: dunemux kill %s", text);
}

static bool find_sandboxes(struct ending_command *ending, struct error *error)
{
	for (const char **operand = ending->invocation->arguments->operands; *operand; operand++) {
		struct target target;
		if (!parse_operand(*operand, &target, error) ||
		    !lookup_pattern(ending->invocation, &target, &ending->matched, error))
			return false;
		ending->by_pattern |= target_is_pattern(&target);
	}
	return true;
}

static void on_loss(void *context, const struct error *error, const struct data_loss *loss)
{
	struct awaited_loss *assessment = context;
	if (!error)
		assessment->loss = *loss;
	outcome_set(&assessment->outcome, error);
}

/* Adds a line for each sandbox to `stakes`. */
static bool assess(const struct ending_command *ending, struct strv *stakes, bool *loses_files,
                   struct error *error)
{
	struct invocation *invocation = ending->invocation;
	size_t count = ending->matched.count;
	struct awaited_loss *all = scope_alloc(invocation->scope, count * sizeof(*all));
	for (size_t i = 0, begun = 0; i < count; i++) {
		for (; begun < count && begun < i + SANDBOXES_AT_ONCE; begun++)
			client_assess_data_loss(invocation->client, invocation->scope,
			                        &ending->matched.refs[begun], ending->action,
			                        on_loss, &all[begun]);
		if (!outcome_await(&all[i].outcome, invocation, error))
			return false;
		*loses_files |= all[i].loss.files;
		if (all[i].loss.text[0])
			strv_push(stakes, all[i].loss.text);
		else
			strv_pushf(stakes, "%s loses nothing", name_at(ending, i).text);
	}
	return true;
}

static bool ask(const struct ending_command *ending, const struct strv *stakes, struct error *error)
{
	for (size_t i = 0; i < stakes->count; i++)
		output_message("%s", stakes->items[i]);
	const char *verb = words[ending->action].question;
	char *question =
		ending->matched.count == 1
			? xasprintf("%s %s?", verb, name_at(ending, 0).text)
			: xasprintf("%s these %zu sandboxes?", verb, ending->matched.count);
	bool agreed = prompt_confirm(question, error);
	free(question);
	return agreed;
}

static bool confirm(const struct ending_command *ending, struct error *error)
{
	if (arguments_has(ending->invocation->arguments, "yes"))
		return true;
	/* A pattern may match more than the user had in mind, and a removal cannot be undone. */
	bool must_ask = ending->by_pattern && ending->action == SANDBOX_REMOVE;
	struct strv stakes = {0};
	bool confirmed = assess(ending, &stakes, &must_ask, error) &&
	                 (!must_ask || ask(ending, &stakes, error));
	strv_finish(&stakes);
	return confirmed;
}

static void on_ended(void *context, const struct error *error, const struct sandbox_ref *sandbox,
                     const char *backup)
{
	struct ending_command *ending = context;
	struct ref_text name = sandbox_ref_format(ending->invocation->client, sandbox, NULL);
	if (!error) {
		output_remark("%s %s", words[ending->action].done, name.text);
	} else if (ending->matched.count == 1) {
		outcome_set(&ending->outcome, error);
	} else {
		struct error named = *error;
		error_wrap(&named, "%s", name.text);
		output_error(&named);
		ending->invocation->status = STATUS_FAILURE;
	}
}

static void on_all_ended(void *context, const struct error *error)
{
	outcome_set(&((struct ending_command *)context)->outcome, error);
}

static bool end_all(struct ending_command *ending, struct error *error)
{
	struct invocation *invocation = ending->invocation;
	struct ending_request request = {ending->action, ending->matched.refs,
	                                 ending->matched.count, .ended = on_ended};
	client_end_sandboxes(invocation->client, invocation->scope, &request, on_all_ended, ending);
	return outcome_await(&ending->outcome, invocation, error);
}

bool sandbox_ending_run(struct invocation *invocation, enum sandbox_action action,
                        struct error *error)
{
	struct ending_command ending = {.invocation = invocation, .action = action};
	bool ended = find_sandboxes(&ending, error) && confirm(&ending, error) &&
	             end_all(&ending, error);
	free(ending.matched.refs);
	return ended;
}
