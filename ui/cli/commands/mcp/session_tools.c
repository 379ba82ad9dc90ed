/* The tools for programs on a terminal, which the user can watch and type into as well. */
#include "base/text.h"
#include "cli/commands/mcp/excerpt.h"
#include "cli/commands/mcp/tool_call.h"
#include "cli/commands/mcp/transcript.h"
#include "cli/output.h"
#include "client/core/match.h"
#include "client/manage/manage.h"
#include "client/monitor/handover.h"
#include "client/script/script.h"
#include "client/start/start.h"
#include "search/search.h"

enum {
	SESSION_COLS = 120,
	SESSION_ROWS = 40,
	KEY_LIMIT = 256,
};

#define SESSION_PARAMETER \
	{ \
		"session", PARAMETER_TEXT, "The session's name", true \
	}

static void on_jobs(void *context, const struct error *error, const struct job *jobs, size_t count)
{
	struct tool_call *call = context;
	if (tool_call_failed(call, error))
		return;
	struct buffer rows = {0};
	for (size_t i = 0; i < count; i++) {
		const struct job *job = &jobs[i];
		if (job->kind != JOB_SESSION || text_equals(job->name, TRANSCRIPT_SESSION))
			continue;
		buffer_printf(&rows, "%s: %s", job_label(job).text,
		              job->exited ? "ended" : "running");
		if (job->exited && job->exit.code >= 0)
			buffer_printf(&rows, " with status %d", job->exit.code);
		else if (!job->exited && job->foreground)
			buffer_printf(&rows, " %s", job->foreground);
		buffer_append_byte(&rows, '\n');
	}
	append_excerpt(&call->text, rows.length > 0 ? buffer_span(&rows) : span_of("[none]"));
	buffer_finish(&rows);
	tool_call_end(call, NULL);
}

static void list_jobs(struct tool_call *call, jobs_done *listed)
{
	client_list_jobs(call->client, call->scope, &call->sandbox, listed, call);
}

static void list_sessions(struct tool_call *call)
{
	list_jobs(call, on_jobs);
}

const struct tool tool_list_sessions = {
	.name = "list_sessions",
	.description = "List a sandbox's terminal sessions, the user's too.",
	.parameters = {SANDBOX_PARAMETER},
	.only_looks = true,
	.run = list_sessions,
};

static void on_handed_over(void *context, const struct error *error)
{
	if (error)
		output_error(error);
	tool_call_end(context, NULL);
}

static void on_started(void *context, const struct error *error, const struct job_ref *ref,
                       const struct job *job)
{
	struct tool_call *call = context;
	const struct invocation *invocation = call->toolbox->invocation;
	if (tool_call_failed(call, error))
		return;
	buffer_printf(&call->text, "[started the session \"%s\"]\n", job_label(job).text);
	struct handover_request request = {invocation->endpoints,
	                                   arguments_value(invocation->arguments, "config"),
	                                   call->sandbox};
	handover_start(call->scope, &request, on_handed_over, call);
}

/* Ends the call if that session is the one through which the user watches the model. */
static bool refuse_transcript(struct tool_call *call, const char *name)
{
	bool refused = !call->tool->only_looks && text_equals(name, TRANSCRIPT_SESSION);
	if (refused)
		tool_call_conclude(call, true, "the session %s is the user's", TRANSCRIPT_SESSION);
	return refused;
}

static void start_session(struct tool_call *call)
{
	if (refuse_transcript(call, tool_call_text(call, "session")))
		return;
	const char *command = tool_call_text(call, "command");
	const char *const argv[] = {"sh", "-c", SHELL_LAUNCHER, command, NULL};
	struct start_request request = {
		.sandbox = call->sandbox,
		.job = {.kind = JOB_SESSION,
	                .name = tool_call_text(call, "session"),
	                .argv = command ? argv : NULL,
	                .directory = tool_call_text(call, "cwd"),
	                .cols = SESSION_COLS,
	                .rows = SESSION_ROWS},
		.warn = tool_call_warn,
	};
	client_start(call->client, call->scope, &request, on_started, call);
}

const struct tool tool_start_session = {
	.name = "start_session",
	.description =
		"Start a program on a terminal, and leave it running: a server, a long build, "
		"a shell. Go on with type, wait and read_screen.",
	.parameters = {SANDBOX_PARAMETER,
                       SESSION_PARAMETER,
                       {"command", PARAMETER_TEXT, "A shell command; a shell if left out"},
                       {"cwd", PARAMETER_TEXT,
                        "The folder to start in; the workspace if left out"}},
	.wakes = true,
	.run = start_session,
};

/* Sets the call's job to the one that it names, or else ends the call. */
static bool choose_session(struct tool_call *call, const struct error *error,
                           const struct job *jobs, size_t count)
{
	if (tool_call_failed(call, error))
		return false;
	struct error missing;
	const struct job *job = match_named_job(jobs, count, tool_call_text(call, "session"),
	                                        call->sandbox.name, &missing);
	if (job && refuse_transcript(call, job->name))
		return false;
	if (job && !call->is_cancelled) {
		call->job = job_ref_make(&call->sandbox, job->kind, job->id);
		return true;
	}
	tool_call_end(call, job ? NULL : &missing);
	return false;
}

static void on_done(void *context, const struct error *error)
{
	if (!tool_call_failed(context, error))
		tool_call_conclude(context, false, "done");
}

static void type_into(void *context, const struct error *error, const struct job *jobs,
                      size_t count)
{
	struct tool_call *call = context;
	if (!choose_session(call, error, jobs, count))
		return;
	const json_t *names = json_object_get(call->arguments, "keys");
	struct key keys[KEY_LIMIT];
	struct typing typing = {tool_call_text(call, "text"), keys, json_array_size(names)};
	if (typing.key_count > KEY_LIMIT ||
	    (typing.key_count == 0 && tool_call_bytes(call, "text").length == 0)) {
		tool_call_conclude(call, true, "give some text, or 1 to %d keys", KEY_LIMIT);
		return;
	}
	for (size_t i = 0; i < typing.key_count; i++) {
		const char *name = json_string_value(json_array_get(names, i));
		if (!key_parse(name, &keys[i])) {
			struct error unknown;
			error_set(&unknown, ERROR_USAGE, "unknown key \"%s\"", name);
			error_advise(&unknown, "keys have tmux's names, such as Enter, C-c and Up");
			tool_call_end(call, &unknown);
			return;
		}
	}
	script_send(call->client, call->scope, &call->job, &typing, on_done, call);
}

static void type(struct tool_call *call)
{
	list_jobs(call, type_into);
}

const struct tool tool_type = {
	.name = "type",
	.description = "Type text into a session, and then press keys. To enter a line, give its "
		       "text and the key Enter.",
	.parameters = {SANDBOX_PARAMETER,
                       SESSION_PARAMETER,
                       {"text", PARAMETER_TEXT, "Typed as it is"},
                       {"keys", PARAMETER_TEXTS, "By tmux's names: Enter, C-c, Up, Escape, Tab"}},
	.run = type,
};

static void on_captured(void *context, const struct error *error, const struct capture *capture)
{
	struct tool_call *call = context;
	if (!error) {
		append_excerpt(&call->text,
		               capture->text.length > 0 ? capture->text : span_of("[it is blank]"));
		if (capture->caveat)
			tool_call_warn(call, capture->caveat);
	}
	tool_call_end(call, error);
}

static void capture(struct tool_call *call)
{
	unsigned flags = json_get_flag(call->arguments, "history") ? CAPTURE_HISTORY : 0;
	script_capture(call->client, call->scope, &call->job, flags | CAPTURE_JOINED, on_captured,
	               call);
}

static void read_screen_of(void *context, const struct error *error, const struct job *jobs,
                           size_t count)
{
	if (choose_session(context, error, jobs, count))
		capture(context);
}

static void read_screen(struct tool_call *call)
{
	list_jobs(call, read_screen_of);
}

const struct tool tool_read_screen = {
	.name = "read_screen",
	.description = "Read a session's screen as text, also after it has ended.",
	.parameters = {SANDBOX_PARAMETER,
                       SESSION_PARAMETER,
                       {"history", PARAMETER_FLAG, "Also the lines that have scrolled off it"}},
	.only_looks = true,
	.run = read_screen,
};

/* However a wait ends, the screen is what the model wants next. Its state is the wait's scope. */
static void end_wait(struct tool_call *call, const char *remark)
{
	scope_destroy(call->state);
	tool_call_warn(call, remark);
	if (call->job.kind == JOB_SESSION)
		capture(call);
	else
		tool_call_end(call, NULL);
}

static void on_wait_timeout(void *context)
{
	end_wait(context, "timed out: what you waited for has not happened");
}

static void on_waited(void *context, const struct error *error, struct exit_status status)
{
	struct tool_call *call = context;
	char remark[sizeof(error->cause)] = "what you waited for has happened";
	if (error)
		snprintf(remark, sizeof(remark), "%s", error->cause);
	else if (status.code >= 0)
		snprintf(remark, sizeof(remark), "it has ended with status %d", status.code);
	end_wait(call, remark);
}

static void release_search(void *context)
{
	search_destroy(context);
}

static void abandon(struct tool_call *call)
{
	tool_call_end(call, NULL);
}

static void wait_on(void *context, const struct error *error, const struct job *jobs, size_t count)
{
	struct tool_call *call = context;
	if (!choose_session(call, error, jobs, count))
		return;
	const char *pattern = tool_call_text(call, "text");
	struct condition condition = {.idle_ms = tool_call_milliseconds(call, "idle", 0)};
	struct error invalid;
	if (pattern && condition.idle_ms > 0) {
		tool_call_conclude(call, true, "give text or idle, not both");
		return;
	}
	if (pattern) {
		condition.text = search_create(pattern, SEARCH_REGEX, &invalid);
		if (tool_call_failed(call, condition.text ? NULL : &invalid))
			return;
		scope_on_destroy(call->scope, release_search, condition.text);
	}
	call->state = scope_create(call->scope);
	call->cancel = abandon;
	loop_timer_start(loop_timer_create(call->state, on_wait_timeout, call),
	                 tool_call_milliseconds(call, "timeout", DEFAULT_TIMEOUT_SECONDS));
	script_wait(call->client, call->state, &call->job, &condition, on_waited, call);
}

static void wait_for_session(struct tool_call *call)
{
	list_jobs(call, wait_on);
}

const struct tool tool_wait = {
	.name = "wait",
	.description = "Wait until a session shows some text, falls silent or (with neither given) "
		       "ends. You then get its screen.",
	.parameters = {SANDBOX_PARAMETER,
                       SESSION_PARAMETER,
                       {"text", PARAMETER_TEXT,
                        "A regular expression for a line, on the screen now or later"},
                       {"idle", PARAMETER_SECONDS, "This many seconds with no output"},
                       TIMEOUT_PARAMETER},
	.only_looks = true,
	.run = wait_for_session,
};

static void end_job(void *context, const struct error *error, const struct job *jobs, size_t count)
{
	struct tool_call *call = context;
	if (choose_session(call, error, jobs, count))
		client_end_job(call->client, call->scope, &call->job, on_done, call);
}

static void end_session(struct tool_call *call)
{
	list_jobs(call, end_job);
}

const struct tool tool_end_session = {
	.name = "end_session",
	.description = "End a session, and all that runs in it.",
	.parameters = {SANDBOX_PARAMETER, SESSION_PARAMETER},
	.run = end_session,
};
