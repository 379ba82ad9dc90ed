#include "cli/commands/changes/reporting.h"

#include <limits.h>
#include <string.h>

#include "base/units.h"
#include "cli/output.h"
#include "proto/target.h"

bool read_copy_operand(struct invocation *invocation, struct sandbox_ref *sandbox,
                       struct error *error)
{
	struct target target;
	if (!target_parse(invocation->arguments->operands[0], TARGET_SANDBOX, &target, error))
		return false;
	*sandbox = sandbox_ref_make(target.endpoint, target.sandbox);
	return true;
}

bool read_checkpoint_number(const char *text, unsigned least, unsigned *number, struct error *error)
{
	uint64_t parsed;
	if (parse_number(span_of(text), INT_MAX, &parsed) && parsed >= least) {
		*number = (unsigned)parsed;
		return true;
	}
	error_set(error, ERROR_USAGE, "\"%s\" is no checkpoint's number", text);
	return error_advise(error, "list them with: dunemux checkpoint ls SANDBOX");
}

bool read_from_checkpoint(struct invocation *invocation, struct start_request *request,
                          struct error *error)
{
	char *text = scope_strdup(invocation->scope,
	                          arguments_value(invocation->arguments, "from-checkpoint"));
	if (!text)
		return request->settings.copy || !arguments_has(invocation->arguments, "include") ||
		       error_set(error, ERROR_USAGE, "--include needs --copy");
	char *colon = strrchr(text, ':');
	if (!colon || sandbox_folder(&request->settings) || request->settings.from)
		return error_set(
			error, ERROR_USAGE,
			"--from-checkpoint takes SANDBOX:N, and cannot go with --copy, --dir or --from");
	*colon = '\0';
	struct target target;
	const struct backend *backend =
		target_parse(text, TARGET_SANDBOX, &target, error)
			? client_endpoint(invocation->client, target.endpoint, error)
			: NULL;
	if (backend)
		request->from_checkpoint.sandbox =
			sandbox_ref_make(backend_name(backend), target.sandbox);
	return backend &&
	       read_checkpoint_number(colon + 1, 1, &request->from_checkpoint.number, error);
}

struct awaited_changes {
	struct outcome outcome;
	struct changes *changes;
};

static void on_changes(void *context, const struct error *error, const struct changes *changes)
{
	struct awaited_changes *awaited = context;
	if (!error)
		*awaited->changes = changes_clone(changes);
	outcome_set(&awaited->outcome, error);
}

bool await_changes(struct invocation *invocation, struct changes_request *request,
                   struct changes *changes, struct error *error)
{
	struct awaited_changes awaited = {.changes = changes};
	if (!read_copy_operand(invocation, &request->sandbox, error))
		return false;
	request->paths = invocation->arguments->operands + 1;
	request->relative_to = ".";
	request->wakes = true;
	client_list_changes(invocation->client, invocation->scope, request, on_changes, &awaited);
	if (!outcome_await(&awaited.outcome, invocation, error))
		return false;

	if (changes->is_last_seen)
		output_message("%s has lost its files: this is how they were when last seen",
		               request->sandbox.name);
	for (size_t i = 0; i < changes->unreadable.count; i++)
		output_message("%s cannot be read, so any change to it is missing here",
		               changes->unreadable.items[i]);
	if (changes->hidden_files > 0)
		output_message("the ignore rules hide %zu new %s",
		               COUNTED(changes->hidden_files, "file"));
	if (changes->hidden_folders > 0)
		output_message("the ignore rules hide %zu new %s, with all that is inside",
		               COUNTED(changes->hidden_folders, "folder"));
	return true;
}

void merge_outcome_set(void *context, const struct error *error, const struct merge_result *result)
{
	struct merge_outcome *merge = context;
	struct error conflict;
	for (size_t i = 0; !error && i < result->conflicts.count; i++)
		output_message("conflict: %s", result->conflicts.items[i]);
	if (!error && result->written > 0)
		output_remark("%s: %zu %s written or deleted", merge->verb,
		              COUNTED(result->written, "file"));
	if (!error && result->conflicts.count > 0) {
		error_set(&conflict, ERROR_CONFLICT, "both sides have changed %zu %s%s",
		          COUNTED(result->conflicts.count, "file"),
		          result->written == 0 ? ", so nothing was changed" : "");
		error_advise(
			&conflict,
			merge->with_markers
				? "settle each by hand: a text file has markers, any other is as it was"
				: "run it with --markers to get conflict markers, or settle those first");
		error = &conflict;
	}
	outcome_set(&merge->outcome, error);
}
