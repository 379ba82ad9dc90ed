#include "cli/sandbox_ending.h"

#include <stdlib.h>

#include "cli/lookup.h"
#include "cli/output.h"
#include "cli/prompt.h"

enum {
	/* A stop on the Worker waits for a snapshot, and a class has thirty sandboxes. */
	AT_ONCE = 8
};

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

struct ending {
	struct invocation *invocation;
	enum sandbox_action action;
	struct matched_sandboxes matched;
	bool by_pattern;
};

struct assessment {
	struct outcome outcome;
	struct loss loss;
};

static struct ref_text name_at(const struct ending *ending, size_t index)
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

static bool find_sandboxes(struct ending *ending, struct error *error)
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

static void on_loss(void *context, const struct error *error, const struct loss *loss)
{
	struct assessment *assessment = context;
	if (!error)
		assessment->loss = *loss;
	outcome_set(&assessment->outcome, error);
}

/* Adds a line for each sandbox to `stakes`. */
static bool assess(const struct ending *ending, struct strv *stakes, bool *loses_files,
                   struct error *error)
{
	struct invocation *invocation = ending->invocation;
	size_t count = ending->matched.count;
	struct assessment *all = scope_alloc(invocation->scope, count * sizeof(*all));
	for (size_t i = 0, begun = 0; i < count; i++) {
		for (; begun < count && begun < i + AT_ONCE; begun++)
			client_assess_loss(invocation->client, invocation->scope,
			                   &ending->matched.refs[begun], ending->action, on_loss,
			                   &all[begun]);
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

static bool ask(const struct ending *ending, const struct strv *stakes, struct error *error)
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

static bool confirm(const struct ending *ending, struct error *error)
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

static bool end_all(const struct ending *ending, struct error *error)
{
	struct invocation *invocation = ending->invocation;
	size_t count = ending->matched.count;
	struct outcome *outcomes = scope_alloc(invocation->scope, count * sizeof(*outcomes));
	for (size_t i = 0, begun = 0; i < count; i++) {
		for (; begun < count && begun < i + AT_ONCE; begun++)
			client_end_sandbox(invocation->client, invocation->scope,
			                   &ending->matched.refs[begun], ending->action,
			                   outcome_set, &outcomes[begun]);
		if (outcome_await(&outcomes[i], invocation, error)) {
			output_remark("%s %s", words[ending->action].done, name_at(ending, i).text);
			continue;
		}
		if (invocation->interruption || count == 1)
			return false;
		error_wrap(error, "%s", name_at(ending, i).text);
		output_error(error);
		invocation->status = STATUS_FAILURE;
	}
	return true;
}

bool sandbox_ending_run(struct invocation *invocation, enum sandbox_action action,
                        struct error *error)
{
	struct ending ending = {.invocation = invocation, .action = action};
	bool ended = find_sandboxes(&ending, error) && confirm(&ending, error) &&
	             end_all(&ending, error);
	free(ending.matched.refs);
	return ended;
}
