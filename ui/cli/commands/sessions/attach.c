#include "base/text.h"
#include "cli/commands/sessions/raw_attach.h"
#include "cli/full_screen.h"
#include "cli/starting.h"
#include "cli/url_target.h"
#include "tty/device/raw.h"

static bool check_terminal(struct error *error)
{
	return full_screen_require("attach", "to go through pipes, add --raw", error);
}

static bool choose_session(struct invocation *invocation, const struct target *target,
                           struct found_job *session, struct error *error)
{
	struct start_request shell = {
		.job = {.kind = JOB_SESSION},
		.followed = arguments_has(invocation->arguments, "raw"),
	};
	starting_report(&shell);
	terminal_size(&shell.job.cols, &shell.job.rows);
	bool may_start = !arguments_has(invocation->arguments, "read-only");
	client_choose_session(invocation->client, invocation->scope, target,
	                      may_start ? &shell : NULL, found_job_set, session);
	return outcome_await(&session->outcome, invocation, error);
}

static bool find_session(struct invocation *invocation, struct found_job *session,
                         struct error *error)
{
	const char *operand = invocation->arguments->operands[0];
	if (url_target_is(operand))
		return url_target_open(invocation, operand, session, error);
	if (arguments_has(invocation->arguments, "send-key"))
		return error_set(error, ERROR_USAGE, "--send-key is for a URL");
	struct target target;
	if (!target_parse(operand, TARGET_WITH_NAME, &target, error))
		return false;
	/* Before a shell is started that nobody would see. */
	return (arguments_has(invocation->arguments, "raw") || check_terminal(error)) &&
	       choose_session(invocation, &target, session, error);
}

static bool run(struct invocation *invocation, struct error *error)
{
	const struct arguments *arguments = invocation->arguments;
	struct found_job session = {0};
	if (!find_session(invocation, &session, error))
		return false;
	if (arguments_has(arguments, "raw") && !arguments_has(arguments, "read-only") &&
	    !session.is_url)
		starting_hand_over(invocation, &session);
	if (arguments_has(arguments, "raw"))
		return raw_attach(invocation, &session, arguments_has(arguments, "read-only"),
		                  error);
	if (text_equals(arguments->operands[0], "-"))
		full_screen_reopen_input();
	return check_terminal(error) &&
	       full_screen_run(invocation, (struct tui_options){.attach = &session.ref}, error);
}

static const struct flag flags[] = {
	{"read-only", 'r', NULL, "only watch: never type, resize or reply"},
	{"no-sidebar", 0, NULL, "show one bare pane"},
	{"raw", 0, NULL, "no TUI: pass bytes through, as ssh does"},
	{"send-key", 0, NULL, "send SANDBOX_API_KEY to the URL"},
	{0},
};

const struct command command_attach = {
	.name = "attach",
	.operands = "TARGET|URL|-",
	.summary = "Open a session",
	.details =
		"Without /NAME it takes the newest running session, or starts a shell. A URL\n"
		"is a share link or a ws(s):// terminal, and - reads one from stdin.\n"
		"\n"
		"--raw also works through pipes. Its output starts with what the session has\n"
		"printed so far, and it exits with the session's status, or 125 if dunemux fails.\n"
		"\n"
		"  dunemux attach web/build\n"
		"  echo 'make; exit' | dunemux attach web --raw > log\n",
	.flags = flags,
	.remote_status_flag = "raw",
	.min_operands = 1,
	.max_operands = 1,
	.takes_url = true,
	.run = run,
};
