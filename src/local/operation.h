/* One call of local/local.h or local/snapshots.h, as its thread sees it. */
#pragma once

#include "local/snapshots.h"
#include "loop/work.h"

enum local_action {
	LOCAL_LIST,
	LOCAL_FIND,
	LOCAL_START,
	LOCAL_CHANGE,
	LOCAL_REPORT,
	LOCAL_LIST_TRAFFIC,
	LOCAL_STOP,
	LOCAL_REMOVE,
	LOCAL_CHECK,
	LOCAL_SAVE_SNAPSHOT,
	LOCAL_LIST_SNAPSHOTS,
	LOCAL_REMOVE_SNAPSHOT,
};

struct local_operation {
	enum local_action action;
	const char *name; /* of the sandbox, if the action is on one */
	const char *snapshot;
	const struct sandbox_settings *wanted;
	struct settings_edit edit;

	/* The results. */
	struct error error;
	struct local_sandbox *sandboxes;
	struct local_snapshot *snapshots;
	size_t count;
};

/* It blocks. In a build without local sandboxes, these two come from absent.c. */
bool operation_perform(struct local_operation *operation, const struct work *work);
void operation_free_results(struct local_operation *operation);
