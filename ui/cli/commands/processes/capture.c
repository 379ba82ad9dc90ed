#include "cli/lookup.h"
#include "cli/output.h"
#include "client/script/script.h"

static void print_capture(void *context, const struct error *error, const struct capture *capture)
{
	if (!error) {
		/* It was drawn from cells, so it holds no control but those that were asked for. */
		fwrite(capture->text.data, 1, capture->text.length, stdout);
		if (capture->caveat)
			output_message("%s", capture->caveat);
	}
	outcome_set(context, error);
}

static bool run(struct invocation *invocation, struct error *error)
{
	const struct arguments *arguments = invocation->arguments;
	struct found_job session = {0};
	if (!lookup_job(invocation, arguments->operands[0], &session, error))
		return false;
	unsigned wanted = (arguments_has(arguments, "history") ? CAPTURE_HISTORY : 0) |
	                  (arguments_has(arguments, "ansi") ? CAPTURE_STYLES : 0) |
	                  (arguments_has(arguments, "join") ? CAPTURE_JOINED : 0);
	struct outcome outcome = {0};
	script_capture(invocation->client, invocation->scope, &session.ref, wanted, print_capture,
	               &outcome);
	return outcome_await(&outcome, invocation, error);
}

static const struct flag flags[] = {
	{"history", 0, NULL, "also the lines that have scrolled off it"},
	{"ansi", 0, NULL, "keep colours and styles"},
	{"join", 0, NULL, "print a wrapped line as one"},
	{0},
};

const struct command command_capture = {
	.name = "capture",
	.operands = "TARGET",
	.summary = "Print a session's screen",
	.details = "  dunemux capture web/build\n"
		   "  dunemux capture web/build --history --join | grep error\n",
	.flags = flags,
	.min_operands = 1,
	.max_operands = 1,
	.run = run,
};
