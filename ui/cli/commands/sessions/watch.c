#include <stdlib.h>

#include "cli/full_screen.h"
#include "cli/lookup.h"
#include "client/endpoints/endpoints.h"

static bool run(struct invocation *invocation, struct error *error)
{
	const struct arguments *arguments = invocation->arguments;
	size_t count = arguments->operand_count;
	struct target *patterns = scope_alloc(invocation->scope, (count + 1) * sizeof(*patterns));
	for (size_t i = 0; i < count; i++)
		if (!target_parse(arguments->operands[i], TARGET_WITH_PATTERN, &patterns[i], error))
			return false;
	if (!full_screen_require("watch", "in a script, use ls --json, capture and wait", error))
		return false;

	struct matched_sandboxes matched = {0};
	bool found = true;
	for (size_t i = 0; found && i < count; i++)
		found = lookup_pattern(invocation, &patterns[i], &matched, error);
	free(matched.refs);
	/* An endpoint that was asked for by name is the only one wanted. */
	if (count == 0 && endpoints_chosen_explicitly(invocation->endpoints))
		patterns[count++] = (struct target){.sandbox = "*"};
	struct tui_options options = {.watch = true,
	                              .patterns = patterns,
	                              .pattern_count = count,
	                              .list = arguments_has(arguments, "list")};
	return found && full_screen_run(invocation, options, error);
}

static const struct flag flags[] = {
	{"list", 0, NULL, "as a list, most urgent first"},
	{"read-only", 'r', NULL, "never offer to take a session over"},
	{0},
};

const struct command command_watch = {
	.name = "watch",
	.operands = "[SANDBOX...]",
	.summary = "Show every session at once, live and read-only",
	.details = "With no SANDBOX it shows those of every endpoint. It wakes nothing.\n"
		   "\n"
		   "  dunemux watch 'agent-*@prod'\n",
	.flags = flags,
	.max_operands = ANY_NUMBER,
	.run = run,
};
