#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/digest.h"
#include "cli/commands/files/copying.h"
#include "cli/output.h"
#include "cli/passthrough.h"
#include "cli/starting.h"
#include "client/manage/manage.h"

enum {
	SIGNALS_BEFORE_LEAVING = 3,
	SIGPIPE_TIMEOUT_MS = 3000,
	OVERDUE_MS = 2000,
};

struct execution {
	struct invocation *invocation;
	struct found_job process;
	struct passthrough *passthrough;
	struct loop_timer *overdue;
	bool streams_input;
	struct place uploaded_input; /* with a path only where stdin cannot be streamed */
	int signals;                 /* received so far */
	int last_signal;
	bool waited_for_child; /* when that signal came, only a child kept the output open */
};

static void leave_running(struct execution *execution)
{
	output_message("%s may still be running",
	               found_job_target(&execution->process, execution->invocation).text);
	execution->invocation->interruption = execution->last_signal;
}

static void on_signal_passed(void *context, const struct error *error)
{
	struct execution *execution = context;
	/* A process that has just ended is not found, and its status is on the way. */
	bool failed = error && error->kind != ERROR_NOT_FOUND;
	/* A shell makes its background jobs ignore SIGINT, so waiting on would be in vain. */
	if (failed || (execution->last_signal == SIGINT && execution->waited_for_child))
		leave_running(execution);
}

static void pass_signal_on(void *context, int number)
{
	struct execution *execution = context;
	struct invocation *invocation = execution->invocation;
	execution->last_signal = number;
	const struct stream_status *status =
		stream_status(passthrough_stream(execution->passthrough));
	execution->waited_for_child = status->writer[0] != '\0';
	if (stream_state_is_final(status->state))
		invocation->interruption = number;
	else if (++execution->signals == SIGNALS_BEFORE_LEAVING)
		leave_running(execution);
	else
		client_signal_job(invocation->client, invocation->scope, &execution->process.ref,
		                  number, on_signal_passed, execution);
}

static void on_sigpipe_timeout(void *context)
{
	outcome_set(context, NULL);
}

/* In `dunemux exec web -- yes | head`, nothing else would ever end the program. */
static void break_remote_pipe(struct execution *execution)
{
	struct invocation *invocation = execution->invocation;
	struct outcome outcome = {0};
	struct error ignored;
	invocation->interruption = 0;
	loop_timer_start(loop_timer_create(invocation->scope, on_sigpipe_timeout, &outcome),
	                 SIGPIPE_TIMEOUT_MS);
	client_signal_job(invocation->client, invocation->scope, &execution->process.ref, SIGPIPE,
	                  outcome_set, &outcome);
	outcome_await(&outcome, invocation, &ignored);
	invocation->interruption = SIGPIPE;
}

/* The endpoint keeps the time, but cannot tell us so over a link that is down. */
static void check_overdue(void *context)
{
	struct execution *execution = context;
	if (stream_status(passthrough_stream(execution->passthrough))->state == STREAM_RETRYING)
		execution->invocation->timed_out = true;
	else
		loop_timer_start(execution->overdue, OVERDUE_MS);
}

static bool follow(struct execution *execution, uint64_t timeout_ms, struct error *error)
{
	struct passthrough_options options = {
		.stream = {.job = execution->process.ref},
		.piped_input = execution->streams_input,
		.gaps_are_fatal = true,
		.on_signal = pass_signal_on,
		.signal_context = execution,
	};
	execution->passthrough = passthrough_open(execution->invocation, &options);
	execution->overdue =
		loop_timer_create(execution->invocation->scope, check_overdue, execution);
	if (timeout_ms > 0)
		loop_timer_start(execution->overdue, timeout_ms + OVERDUE_MS);
	bool ended = passthrough_await(execution->passthrough, error);
	const struct stream_status *status =
		stream_status(passthrough_stream(execution->passthrough));
	if (ended && status->exit.timed_out)
		output_message("--timeout ran out, and the program was ended");
	if (execution->invocation->interruption == SIGPIPE && !stream_state_is_final(status->state))
		break_remote_pipe(execution);
	return ended;
}

static bool prepare_input(struct execution *execution, struct start_request *request,
                          struct error *error)
{
	struct invocation *invocation = execution->invocation;
	struct backend *backend =
		client_endpoint(invocation->client, request->sandbox.endpoint, error);
	struct outcome probed = {0};
	if (!backend)
		return false;
	backend_probe(backend, invocation->scope, outcome_set, &probed);
	if (!outcome_await(&probed, invocation, error))
		return false;
	execution->streams_input = backend_can(backend, CAN_STREAM_PROCESS);
	request->job.input_from_link = execution->streams_input;
	if (execution->streams_input)
		return true;

	char token[17];
	random_hex(token, sizeof(token));
	char *path = xasprintf("/tmp/dunemux-stdin-%s", token);
	scope_on_destroy(invocation->scope, free, path);
	request->job.input_file = path;
	execution->uploaded_input = (struct place){backend, request->sandbox.name, path};
	struct place source = copying_local_place("-");
	if (isatty(STDIN_FILENO))
		output_remark(
			"here the program starts once its input has ended: finish with Ctrl-D");
	return copying_run(invocation, &source, 1, &execution->uploaded_input,
	                   &(struct transfer_options){0}, error);
}

static bool start(struct execution *execution, struct start_request *request, struct error *error)
{
	struct invocation *invocation = execution->invocation;
	if (arguments_has(invocation->arguments, "interactive") &&
	    !prepare_input(execution, request, error))
		return false;
	if (starting_await(invocation, request, &execution->process, error))
		return true;
	if (execution->uploaded_input.path && !invocation->interruption) {
		struct outcome removed = {0};
		struct error ignored;
		place_remove(invocation->scope, &execution->uploaded_input, outcome_set, &removed);
		outcome_await(&removed, invocation, &ignored);
	}
	return false;
}

static bool run(struct invocation *invocation, struct error *error)
{
	const struct arguments *arguments = invocation->arguments;
	if (!arguments->argv) {
		error_set(error, ERROR_USAGE, "exec needs a program to run");
		return error_advise(error, "put it after --, as in: dunemux exec %s -- ls -l",
		                    arguments->operands[0]);
	}
	struct start_request request = {
		.job = {.kind = JOB_PROCESS},
		.followed = !arguments_has(arguments, "detach"),
	};
	struct execution execution = {.invocation = invocation};
	if (!arguments_exclusive(arguments, "detach", "interactive", error) ||
	    !starting_read_flags(invocation, &request.job, error) ||
	    !arguments_duration(arguments, "timeout", &request.job.timeout_ms, error) ||
	    !lookup_sandbox(invocation, arguments->operands[0], &request.sandbox, error) ||
	    !start(&execution, &request, error))
		return false;
	if (request.followed)
		return follow(&execution, request.job.timeout_ms, error);
	starting_detach(invocation, &execution.process);
	return true;
}

static const struct flag flags[] = {
	{"detach", 'd', NULL, "do not wait: print the process's target"},
	{"interactive", 'i', NULL, "pass standard input on"},
	{"cwd", 0, "DIR", "run in this folder of the sandbox"},
	{"env", 0, "NAME[=VALUE]", "set a variable; with no value, to yours"},
	ENV_FILE_FLAG,
	{"timeout", 0, "TIME", "end it after this long, and exit with 124"},
	{0},
};

const struct command command_exec = {
	.name = "exec",
	.operands = "SANDBOX -- ARGV...",
	.summary = "Run a program without a terminal",
	.details =
		"Its stdout and stderr come back apart and unaltered, and its status is ours;\n"
		"125 means that dunemux failed. No shell is involved. Ctrl-C is passed on, and\n"
		"the third one leaves the program running. As with ssh, it ends when the output\n"
		"closes, which a child may delay: start a daemon with -d.\n"
		"\n"
		"  dunemux exec web -- make test\n"
		"  dunemux exec db -i -- psql <dump.sql\n"
		"  dunemux exec web --timeout 5m -- sh -c 'make 2>&1 | tail'\n",
	.flags = flags,
	.min_operands = 1,
	.max_operands = 1,
	.takes_argv = true,
	.remote_status = true,
	.run = run,
};
