#include "cli/commands/mcp/tool_call.h"

#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "cli/commands/mcp/excerpt.h"
#include "cli/commands/mcp/transcript.h"
#include "client/start/start.h"
#include "store/profiles.h"

enum {
	CREATED_SANDBOX_LIMIT = 32,
	SHOWN_ARGUMENT_LENGTH = 2000,
};

static void release(void *context)
{
	struct tool_call *call = context;
	json_decref(call->arguments);
	json_decref(call->images);
	buffer_finish(&call->text);
}

struct tool_call *tool_call_create(struct toolbox *toolbox, struct scope *parent,
                                   const struct tool *tool, json_t *arguments)
{
	struct scope *scope = scope_create(parent);
	struct tool_call *call = scope_alloc(scope, sizeof(*call));
	*call = (struct tool_call){toolbox, toolbox->invocation->client, scope,
	                           tool,    json_incref(arguments),      .images = json_array()};
	scope_on_destroy(scope, release, call);
	return call;
}

const char *tool_call_text(const struct tool_call *call, const char *name)
{
	return json_string_value(json_object_get(call->arguments, name));
}

struct span tool_call_bytes(const struct tool_call *call, const char *name)
{
	return (struct span){tool_call_text(call, name),
	                     json_string_length(json_object_get(call->arguments, name))};
}

uint64_t tool_call_milliseconds(const struct tool_call *call, const char *name,
                                unsigned usual_seconds)
{
	double seconds = json_number_value(json_object_get(call->arguments, name));
	return (uint64_t)(1000 * (seconds > 0 ? seconds : usual_seconds));
}

void tool_call_warn(void *context, const char *text)
{
	buffer_printf(&((struct tool_call *)context)->text, "[%s]\n", text);
}

void tool_call_show(struct tool_call *call, struct span text)
{
	if (call->toolbox->transcripts)
		transcripts_show(call->toolbox->transcripts, &call->sandbox, text);
}

static void answer(struct tool_call *call, bool failed)
{
	json_t *content = json_pack("[{s:s, s:o}]", "type", "text", "text",
	                            json_lossy_string(buffer_text(&call->text)));
	json_array_extend(content, call->images);
	call->toolbox->answer(call, json_pack("{s:o, s:b}", "content", content, "isError", failed));
	scope_destroy(call->scope);
}

void tool_call_conclude(struct tool_call *call, bool failed, const char *format, ...)
{
	va_list arguments;
	va_start(arguments, format);
	char *line = xvasprintf(format, arguments);
	va_end(arguments);
	size_t start = call->text.length;
	tool_call_warn(call, line);
	tool_call_show(call, span_after(buffer_span(&call->text), start));
	free(line);
	answer(call, failed);
}

void tool_call_end(void *context, const struct error *error)
{
	/* A next step that is a command is for the user: the model cannot run it. */
	if (error && error->next_step[0] && !strstr(error->next_step, "dunemux "))
		tool_call_conclude(context, true, "%s; %s", error->cause, error->next_step);
	else if (error)
		tool_call_conclude(context, true, "%s", error->cause);
	else
		answer(context, false);
}

bool tool_call_failed(struct tool_call *call, const struct error *error)
{
	if (error)
		tool_call_end(call, error);
	return error != NULL;
}

void tool_call_cancel(struct tool_call *call)
{
	bool was_cancelled = call->is_cancelled;
	call->is_cancelled = true;
	if (call->cancel && !was_cancelled)
		call->cancel(call);
}

static void show_arguments(struct tool_call *call)
{
	struct buffer line = {0};
	buffer_printf(&line, "\n> %s", call->tool->name);
	for (const struct tool_parameter *each = call->tool->parameters + 1; each->name; each++) {
		json_t *value = json_object_get(call->arguments, each->name);
		if (json_is_string(value) && each->is_required) {
			struct span text = tool_call_bytes(call, each->name);
			buffer_append_text(&line, each->type == PARAMETER_BYTES ? "\n" : " ");
			buffer_append_span(&line, whole_characters(text, SHOWN_ARGUMENT_LENGTH));
			if (text.length > SHOWN_ARGUMENT_LENGTH)
				buffer_printf(&line, "... (%zu bytes in all)", text.length);
		} else if (value && !json_is_null(value)) {
			buffer_printf(&line, " %s=", each->name);
			json_append_and_release(&line, json_incref(value));
		}
	}
	buffer_append_byte(&line, '\n');
	tool_call_show(call, buffer_span(&line));
	buffer_finish(&line);
}

static void run_tool(struct tool_call *call, bool may_be_woken)
{
	if (call->is_cancelled) {
		tool_call_end(call, NULL);
		return;
	}
	if (may_be_woken && call->toolbox->transcripts)
		transcripts_open(call->toolbox->transcripts, &call->sandbox,
		                 tool_call_milliseconds(call, "timeout", 0));
	show_arguments(call);
	call->tool->run(call);
}

static void on_woken(void *context, const struct error *error, const struct job_ref *ref,
                     const struct job *job)
{
	if (!tool_call_failed(context, error))
		run_tool(context, true);
}

/* Starting a job does all that goes with a start. A model has no say in the settings. */
static void wake(struct tool_call *call, bool create)
{
	struct start_request request = {
		.sandbox = call->sandbox,
		.create = create,
		.job = {.kind = JOB_PROCESS, .argv = (const char *const[]){"true", NULL}},
		.warn = tool_call_warn,
	};
	client_start(call->client, call->scope, &request, on_woken, call);
}

static void create(struct tool_call *call)
{
	struct error error;
	if (!call->tool->creates) {
		tool_call_conclude(call, true, "there is no sandbox \"%s\"; see list_sandboxes",
		                   call->sandbox.name);
	} else if (!allowed_check_settings(
			   profile_settings(client_config(call->client), DEFAULT_PROFILE),
			   &error)) {
		tool_call_end(call, &error);
	} else if (call->toolbox->created == CREATED_SANDBOX_LIMIT) {
		tool_call_conclude(call, true, "you may create %d sandboxes; use one that exists",
		                   CREATED_SANDBOX_LIMIT);
	} else {
		call->toolbox->created++;
		wake(call, true);
	}
}

static void on_sandbox(void *context, const struct error *error, const struct sandbox *sandbox)
{
	struct tool_call *call = context;
	struct error refusal;
	if (error && error->kind == ERROR_NOT_FOUND)
		create(call);
	else if (error || !allowed_check_settings(&sandbox->settings, &refusal))
		tool_call_end(call, error ? error : &refusal);
	else if (call->tool->creates)
		tool_call_conclude(call, true, "it exists already, and can be used as it is");
	else if (!call->tool->wakes || sandbox->state != SANDBOX_STOPPED)
		run_tool(call, call->tool->wakes || sandbox->state == SANDBOX_RUNNING);
	else if (call->toolbox->read_only)
		tool_call_conclude(call, true, "the sandbox is stopped, and you may only look");
	else
		wake(call, false);
}

void tool_call_run(struct tool_call *call)
{
	struct error error;
	if (!tool_check_arguments(call->tool, call->arguments, &error)) {
		tool_call_end(call, &error);
		return;
	}
	const char *name = tool_call_text(call, "sandbox");
	if (!name) {
		call->tool->run(call);
		return;
	}
	call->backend = allowed_resolve(&call->toolbox->allowed, name, &call->sandbox, &error);
	/* Not client_find_sandbox, whose suggestions would name sandboxes that were not given. */
	if (call->backend)
		backend_find_sandbox(call->backend, call->scope, call->sandbox.name, on_sandbox,
		                     call);
	else
		tool_call_end(call, &error);
}
