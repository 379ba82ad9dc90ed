#include <string.h>

#include "cli/commands/changes/reporting.h"
#include "cli/output.h"

struct sync_watcher {
	struct outcome outcome;
	bool has_synced;
	struct error last_failure;
};

/* Only a first sync that cannot work ends it. A failure is told once, until something changes. */
static void on_synced(void *context, const struct error *error, const struct merge_result *result)
{
	struct sync_watcher *watcher = context;
	if (error && !watcher->has_synced) {
		outcome_set(&watcher->outcome, error);
		return;
	}
	if (!watcher->has_synced)
		output_remark("watching for edits; Ctrl-C ends it");
	watcher->has_synced = true;
	if (!error && result->conflicts.count > 0 && watcher->last_failure.kind == ERROR_CONFLICT)
		return;
	struct merge_outcome merge = {.verb = "synced"};
	merge_outcome_set(&merge, error, result);
	const struct error *failure = &merge.outcome.error;
	if (failure->kind != ERROR_NONE && strcmp(failure->cause, watcher->last_failure.cause) != 0)
		output_error(failure);
	watcher->last_failure = *failure;
}

static bool run(struct invocation *invocation, struct error *error)
{
	struct sandbox_ref sandbox;
	struct merge_outcome merge = {
		.verb = "synced", .with_markers = arguments_has(invocation->arguments, "markers")};
	if (!read_copy_operand(invocation, &sandbox, error))
		return false;
	if (!arguments_has(invocation->arguments, "watch")) {
		client_sync(invocation->client, invocation->scope, &sandbox, merge.with_markers,
		            merge_outcome_set, &merge);
		return outcome_await(&merge.outcome, invocation, error);
	}
	if (merge.with_markers)
		return error_set(error, ERROR_USAGE, "--markers cannot go with --watch");
	struct sync_watcher watcher = {0};
	client_keep_in_sync(invocation->client, invocation->scope, &sandbox, on_synced, &watcher);
	return outcome_await(&watcher.outcome, invocation, error);
}

static const struct flag flags[] = {
	{"watch", 'w', NULL, "go on, after every edit, until interrupted"},
	{"markers", 0, NULL, "on a conflict, write conflict markers in the sandbox"},
	{0},
};

const struct command command_sync = {
	.name = "sync",
	.operands = "SANDBOX",
	.summary = "Bring your newer edits into a copy",
	.details = "It merges them with the sandbox's own. On a conflict it changes nothing.\n"
		   "\n"
		   "  dunemux sync try-1 --watch\n",
	.flags = flags,
	.min_operands = 1,
	.max_operands = 1,
	.run = run,
};
