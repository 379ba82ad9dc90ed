/* The tool that runs a shell command to its end. */
#include "cli/commands/mcp/excerpt.h"
#include "cli/commands/mcp/tool_call.h"
#include "client/manage/manage.h"
#include "client/start/start.h"
#include "client/stream/stream.h"

enum {
	SHOWN_OUTPUT_LIMIT = 64 * 1024,
	GIVE_UP_MS = 60 * 1000,
};

struct shell_command {
	struct stream *stream;
	struct excerpt out, errors;
	uint64_t length; /* of both */
	bool ends_inside_line;
};

static void release(void *context)
{
	struct shell_command *command = context;
	stream_destroy(command->stream);
	excerpt_finish(&command->out);
	excerpt_finish(&command->errors);
}

static void on_output(void *context, const struct stream_output *output)
{
	struct tool_call *call = context;
	struct shell_command *command = call->state;
	struct span bytes = output->bytes;
	excerpt_add(output->is_stderr ? &command->errors : &command->out, bytes);
	if (command->length <= SHOWN_OUTPUT_LIMIT && bytes.length > 0) {
		tool_call_show(call, bytes);
		command->ends_inside_line = bytes.data[bytes.length - 1] != '\n';
		if (command->length + bytes.length > SHOWN_OUTPUT_LIMIT)
			tool_call_show(call, span_of("\n[the rest is in the command's own log]\n"));
	}
	command->length += bytes.length;
}

static void on_gap(void *context, enum stream_gap gap)
{
	struct shell_command *command = ((struct tool_call *)context)->state;
	excerpt_add(&command->out, span_of("\n["));
	excerpt_add(&command->out, span_of(stream_gap_text(gap)));
	excerpt_add(&command->out, span_of("]\n"));
}

static void on_status(void *context, const struct stream_status *status)
{
	struct tool_call *call = context;
	struct shell_command *command = call->state;
	if (!stream_state_is_final(status->state))
		return;
	if (command->ends_inside_line)
		tool_call_show(call, span_of("\n"));
	excerpt_write(&command->out, &call->text);
	if (command->errors.head.length > 0)
		tool_call_warn(call, "stderr");
	excerpt_write(&command->errors, &call->text);
	if (command->out.cut > 0 || command->errors.cut > 0)
		tool_call_warn(call,
		               "to see what was cut, send the output to a file and read that");

	if (status->state == STREAM_FINISHED)
		tool_call_conclude(call, true, "it has ended, and its exit status is unknown");
	else if (status->state != STREAM_EXITED)
		tool_call_end(call, &status->error);
	else if (status->exit.timed_out)
		tool_call_conclude(
			call, true,
			"timed out, and was ended; give a longer timeout, or use start_session");
	else
		tool_call_conclude(call, status->exit.code != 0, "exit status %d",
		                   status->exit.code);
}

static void on_ended(void *context, const struct error *error)
{
	tool_call_failed(context, error);
}

static void end_process(struct tool_call *call)
{
	client_end_job(call->client, call->scope, &call->job, on_ended, call);
}

static void on_started(void *context, const struct error *error, const struct job_ref *ref,
                       const struct job *job)
{
	static const struct stream_callbacks callbacks = {
		.output = on_output, .gap = on_gap, .status = on_status};
	struct tool_call *call = context;
	if (tool_call_failed(call, error))
		return;
	struct shell_command *command = scope_alloc(call->scope, sizeof(*command));
	struct stream_options options = {.job = *ref, .give_up_ms = GIVE_UP_MS};
	command->stream = stream_open(call->client, &options, &callbacks, call);
	scope_on_destroy(call->scope, release, command);
	call->state = command;
	call->job = *ref;
	call->cancel = end_process;
	if (call->is_cancelled)
		end_process(call);
}

static void run_command(struct tool_call *call)
{
	struct start_request request = {
		.sandbox = call->sandbox,
		.job = {.kind = JOB_PROCESS,
	                .argv = (const char *const[]){"sh", "-c", SHELL_LAUNCHER,
	                                              tool_call_text(call, "command"), NULL},
	                .directory = tool_call_text(call, "cwd"),
	                .timeout_ms =
	                        tool_call_milliseconds(call, "timeout", DEFAULT_TIMEOUT_SECONDS)},
		.followed = true,
		.warn = tool_call_warn,
	};
	client_start(call->client, call->scope, &request, on_started, call);
}

const struct tool tool_run_command = {
	.name = "run_command",
	.description = "Run a shell command in a sandbox, and get its output and exit status. Each "
		       "call has a new shell, with no terminal and no input. For a server, or for "
		       "what asks questions, use start_session.",
	.parameters = {SANDBOX_PARAMETER,
                       {"command", PARAMETER_TEXT, "For bash, or sh where there is none", true},
                       {"cwd", PARAMETER_TEXT, "The folder to run in; the workspace if left out"},
                       TIMEOUT_PARAMETER},
	.wakes = true,
	.run = run_command,
};
