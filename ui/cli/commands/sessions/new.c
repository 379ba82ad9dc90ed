#include <stdio.h>
#include <string.h>

#include "base/units.h"
#include "cli/commands/changes/reporting.h"
#include "cli/full_screen.h"
#include "cli/starting.h"

static bool parse_extent(struct span text, int *extent)
{
	uint64_t number;
	if (!parse_number(text, JOB_MAX_SIZE, &number) || number == 0)
		return false;
	*extent = (int)number;
	return true;
}

static bool read_size(const struct arguments *arguments, struct job_options *job,
                      struct error *error)
{
	const char *text = arguments_value(arguments, "size");
	if (!text)
		return true;
	size_t split = strcspn(text, "xX");
	if (parse_extent(span_first(span_of(text), split), &job->cols) &&
	    parse_extent(span_after(span_of(text), split + 1), &job->rows))
		return true;
	error_set(error, ERROR_USAGE, "--size cannot be \"%s\"", text);
	return error_advise(error, "write it as COLSxROWS, such as 120x40, each from 1 to %d",
	                    JOB_MAX_SIZE);
}

/* As "web/build@prod" it would quietly start on the default endpoint, under an odd name. */
static bool check_endpoint_place(const struct invocation *invocation, const struct target *target,
                                 struct error *error)
{
	const char *at = strrchr(target->name, '@');
	struct error ignored;
	if (target->endpoint[0] || !at || !at[1] ||
	    !client_endpoint(invocation->client, at + 1, &ignored))
		return true;
	struct target meant = *target;
	snprintf(meant.endpoint, sizeof(meant.endpoint), "%s", at + 1);
	meant.name[at - target->name] = '\0';
	error_set(error, ERROR_USAGE, "the endpoint goes before the session's name");
	return error_advise(error, "write it as: dunemux new %s", target_format(&meant).text);
}

static bool run(struct invocation *invocation, struct error *error)
{
	const struct arguments *arguments = invocation->arguments;
	struct target target;
	struct start_request request = {.create = true,
	                                .job = {.kind = JOB_SESSION},
	                                .profile = arguments_value(arguments, "profile")};
	if (!target_parse(arguments->operands[0], TARGET_WITH_NAME, &target, error) ||
	    !check_endpoint_place(invocation, &target, error) ||
	    !starting_read_flags(invocation, &request.job, error) ||
	    !read_size(arguments, &request.job, error) ||
	    !starting_read_settings(invocation, FLAGS_OF_SANDBOX, &request.settings, error) ||
	    !read_from_checkpoint(invocation, &request, error))
		return false;
	struct backend *backend = client_endpoint(invocation->client, target.endpoint, error);
	if (!backend)
		return false;
	request.sandbox = sandbox_ref_make(backend_name(backend), target.sandbox);
	request.job.name = target.name[0] ? target.name : NULL;

	if (!arguments_has(arguments, "detach") && full_screen_possible())
		return full_screen_run(invocation, (struct tui_options){.start = &request}, error);
	struct found_job session = {0};
	if (!starting_await(invocation, &request, &session, error))
		return false;
	starting_detach(invocation, &session);
	return true;
}

static const struct flag flags[] = {
	{"detach", 'd', NULL, "do not attach: print the session's target"},
	{"no-sidebar", 0, NULL, "attach as one bare pane"},
	{"cwd", 0, "DIR", "start in this folder of the sandbox"},
	{"size", 0, "COLSxROWS", "the size until a client attaches (80x24)"},
	{"from-checkpoint", 0, "SANDBOX:N", "copy that sandbox as it was at checkpoint N"},
	SETTING_FLAGS,
	{0},
};

const struct command command_new = {
	.name = "new",
	.operands = "SANDBOX[/NAME] [-- ARGV...]",
	.summary = "Start a session, and its sandbox if need be",
	.details =
		"It runs ARGV, or a shell, and attaches. With -d, or with no terminal, it prints\n"
		"the session's target instead. Most flags are settings of a new sandbox, but\n"
		"variables hold for this session alone, on any endpoint.\n"
		"\n"
		"  dunemux new web\n"
		"  dunemux new try-1 --copy . --internet\n"
		"  dunemux new web/build -d -- make -j4\n",
	.flags = flags,
	.min_operands = 1,
	.max_operands = 1,
	.takes_argv = true,
	.run = run,
};
