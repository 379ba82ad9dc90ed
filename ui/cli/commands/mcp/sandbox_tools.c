/* The tools that list and create sandboxes, and show what one has changed. */
#include "cli/commands/mcp/excerpt.h"
#include "cli/commands/mcp/tool_call.h"
#include "client/changes/changes.h"
#include "client/manage/manage.h"

struct sandbox_rows {
	size_t next_endpoint;
	struct buffer text;
};

static void list_next_endpoint(struct tool_call *call);

static void on_sandboxes(void *context, const struct error *error, const struct sandbox *sandboxes,
                         size_t count)
{
	struct tool_call *call = context;
	struct sandbox_rows *rows = call->state;
	struct error ignored;
	if (error)
		tool_call_warn(call, error->cause);
	for (size_t i = 0; !error && i < count; i++) {
		const struct sandbox *sandbox = &sandboxes[i];
		if (!allowed_includes(&call->toolbox->allowed, call->backend, sandbox->name) ||
		    !allowed_check_settings(&sandbox->settings, &ignored))
			continue;
		struct sandbox_ref ref =
			sandbox_ref_make(backend_name(call->backend), sandbox->name);
		const char *label = sandbox_label(&sandbox->settings);
		buffer_printf(&rows->text, "%s: %s%s%s\n",
		              sandbox_ref_format(call->client, &ref, NULL).text,
		              sandbox_state_name(sandbox->state), label ? ", " : "",
		              label ? label : "");
	}
	list_next_endpoint(call);
}

static void list_next_endpoint(struct tool_call *call)
{
	struct sandbox_rows *rows = call->state;
	const struct allowed *allowed = &call->toolbox->allowed;
	while (rows->next_endpoint < client_endpoint_count(call->client)) {
		call->backend = client_endpoint_at(call->client, rows->next_endpoint++);
		for (size_t i = 0; i < allowed->count; i++) {
			if (allowed->patterns[i].backend == call->backend) {
				backend_list_sandboxes(call->backend, call->scope, on_sandboxes,
				                       call);
				return;
			}
		}
	}
	append_excerpt(&call->text, buffer_span(&rows->text));
	buffer_append_text(&call->text, "[you were given these names: ");
	allowed_describe(allowed, &call->text);
	buffer_append_text(&call->text, "]\n");
	tool_call_end(call, NULL);
}

static void release_rows(void *context)
{
	buffer_finish(&((struct sandbox_rows *)context)->text);
}

static void list_sandboxes(struct tool_call *call)
{
	call->state = scope_alloc(call->scope, sizeof(struct sandbox_rows));
	scope_on_destroy(call->scope, release_rows, call->state);
	list_next_endpoint(call);
}

const struct tool tool_list_sandboxes = {
	.name = "list_sandboxes",
	.description = "List the sandboxes that you may use.",
	.only_looks = true,
	.run = list_sandboxes,
};

static void report_created(struct tool_call *call)
{
	tool_call_conclude(call, false, "created %s", call->sandbox.name);
}

const struct tool tool_create_sandbox = {
	.name = "create_sandbox",
	.description =
		"Create a sandbox, under a name that matches those you were given. Its files, "
		"network and limits are the user's choice.",
	.parameters = {SANDBOX_PARAMETER},
	.creates = true,
	.run = report_created,
};

static void on_changes(void *context, const struct error *error, const struct changes *changes)
{
	struct tool_call *call = context;
	if (tool_call_failed(call, error))
		return;
	/* A patch that is cut would hide some of the files. */
	bool is_long = changes->patch.length > EXCERPT_HEAD_LENGTH + EXCERPT_TAIL_LENGTH;
	struct buffer names = {0};
	for (size_t i = 0; is_long && i < changes->files.count; i++) {
		const struct file_change *file = &changes->files.items[i];
		buffer_printf(&names, "%s +%zu -%zu %s\n", file_change_kind_name(file->kind),
		              file->added, file->removed, file->path);
	}
	append_excerpt(&call->text, buffer_span(&names));
	buffer_finish(&names);
	append_excerpt(&call->text, buffer_span(&changes->patch));
	if (changes->is_last_seen)
		tool_call_warn(call,
		               "the sandbox is not running: this is how its files were last seen");
	tool_call_conclude(call, false, "files changed: %zu, +%zu -%zu%s", changes->files.count,
	                   changes->added, changes->removed,
	                   is_long ? "; for what was cut, ask for fewer paths" : "");
}

static void diff(struct tool_call *call)
{
	struct strv paths = {0};
	json_get_strings(call->arguments, "paths", &paths);
	struct changes_request request = {
		.sandbox = call->sandbox, .paths = strv_items(&paths), .with_patch = true};
	client_list_changes(call->client, call->scope, &request, on_changes, call);
	strv_finish(&paths);
}

const struct tool tool_diff = {
	.name = "diff",
	.description = "Show, as a patch, what has changed in the sandbox's copy of the user's "
		       "project. Only the user can apply it.",
	.parameters = {SANDBOX_PARAMETER,
                       {"paths", PARAMETER_TEXTS, "Only these files or folders of the project"}},
	.only_looks = true,
	.run = diff,
};
