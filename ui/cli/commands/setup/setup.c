#include "cli/commands/setup/setup.h"

#include <stdlib.h>
#include <string.h>

#include "base/units.h"
#include "cli/outcome.h"
#include "cli/output.h"
#include "cli/prompt.h"
#include "client/project/setup.h"

struct awaited_proposal {
	struct outcome outcome;
	const struct setup_proposal *proposal;
};

static void on_proposed(void *context, const struct setup_proposal *proposal)
{
	struct awaited_proposal *awaited = context;
	awaited->proposal = proposal;
	outcome_set(&awaited->outcome, NULL);
}

/* `answer` is the numbers of those to leave out. False if it is anything else. */
static bool choose(const struct strv *lines, char *answer, struct strv *chosen)
{
	bool *left_out = xcalloc(lines->count + 1, sizeof(*left_out));
	bool valid = true;
	for (char *rest = NULL, *word = strtok_r(answer, ", ", &rest); valid && word;
	     word = strtok_r(NULL, ", ", &rest)) {
		uint64_t number;
		valid = parse_number(span_of(word), lines->count, &number) && number > 0;
		if (valid)
			left_out[number] = true;
	}
	for (size_t i = 0; valid && i < lines->count; i++)
		if (!left_out[i + 1])
			strv_push(chosen, lines->items[i]);
	free(left_out);
	return valid;
}

static bool ask(const struct strv *lines, struct strv *chosen, struct error *error)
{
	for (bool answered = false; !answered;) {
		char *answer = prompt_line("Add them? [y/N, or the numbers to leave out]", error);
		if (!answer)
			return false;
		if (answer[0] == 'y' || answer[0] == 'Y')
			strv_extend(chosen, strv_items(lines));
		answered = strchr("yYnN", answer[0]) || choose(lines, answer, chosen);
		free(answer);
	}
	return chosen->count > 0 || error_set(error, ERROR_CANCELLED, "nothing was changed");
}

static bool add_lines(struct invocation *invocation, const struct strv *lines, struct error *error)
{
	struct outcome outcome = {0};
	client_accept_setup(invocation->client, invocation->scope, lines, outcome_set, &outcome);
	if (!outcome_await(&outcome, invocation, error))
		return false;
	output_message("added to [profile.default] in %s", client_config(invocation->client)->path);
	output_remark("for a sandbox that you have already: dunemux set SANDBOX --profile default");
	return true;
}

bool setup_offer(struct invocation *invocation, struct error *error)
{
	struct awaited_proposal awaited = {0};
	client_propose_setup(invocation->client, invocation->scope, on_proposed, &awaited);
	if (!outcome_await(&awaited.outcome, invocation, error))
		return false;
	const struct strv *lines = &awaited.proposal->lines,
			  *withheld = &awaited.proposal->withheld;
	for (size_t i = 0; i < withheld->count; i++)
		output_message("%s is left out: it seems to hold a credential", withheld->items[i]);
	if (lines->count == 0) {
		output_message("found nothing to add");
		return true;
	}
	output_line("New local sandboxes would see these, and could not change yours:");
	for (size_t i = 0; i < lines->count; i++)
		output_line("%4zu  %s", i + 1, lines->items[i]);
	if (arguments_has(invocation->arguments, "yes"))
		return add_lines(invocation, lines, error);
	struct strv chosen = {0};
	bool added = output_flush(error) && ask(lines, &chosen, error) &&
	             add_lines(invocation, &chosen, error);
	strv_finish(&chosen);
	return added;
}

static const struct flag flags[] = {
	{"yes", 'y', NULL, "add all that it finds, without asking"},
	{0},
};

const struct command command_setup = {
	.name = "setup",
	.summary = "Find your tools and dotfiles, for new sandboxes to see",
	.details = "It looks in PATH and in your home, leaves out what seems to hold credentials,\n"
		   "and writes what you accept to [profile.default] in the config.\n"
		   "\n"
		   "  dunemux setup\n",
	.flags = flags,
	.no_endpoint = true,
	.run = setup_offer,
};
