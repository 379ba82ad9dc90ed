/* Stands in for this folder in a build without local sandboxes: there are none, nor can be. */
#include "local/snapshots.h"
#include "loop/loop.h"

/* One of the callbacks is set. */
struct answer {
	struct scope *scope;
	bool refused; /* otherwise it is an empty list */
	local_callback plain;
	local_sandbox_callback sandbox;
	local_list_callback sandboxes;
	local_snapshots_callback snapshots;
	void *context;
};

static void deliver(void *context)
{
	struct answer answer = *(struct answer *)context;
	scope_destroy(answer.scope);
	struct error refusal;
	error_set(&refusal, ERROR_UNSUPPORTED, "this dunemux was built without local sandboxes");
	error_advise(&refusal, "use an endpoint: dunemux endpoint add NAME URL");
	const struct error *error = answer.refused ? &refusal : NULL;
	if (answer.plain)
		answer.plain(answer.context, error);
	else if (answer.sandbox)
		answer.sandbox(answer.context, error, NULL);
	else if (answer.sandboxes)
		answer.sandboxes(answer.context, error, NULL, 0);
	else
		answer.snapshots(answer.context, error, NULL, 0);
}

static void answer_soon(struct scope *scope, struct answer answer, void *context)
{
	answer.scope = scope_create(scope);
	answer.context = context;
	struct answer *kept = scope_alloc(answer.scope, sizeof(*kept));
	*kept = answer;
	loop_defer(answer.scope, deliver, kept);
}

void local_list(struct scope *scope, local_list_callback done, void *context)
{
	answer_soon(scope, (struct answer){.sandboxes = done}, context);
}

void local_find(struct scope *scope, const char *name, local_sandbox_callback done, void *context)
{
	answer_soon(scope, (struct answer){.refused = true, .sandbox = done}, context);
}

void local_start(struct scope *scope, const char *name, const struct sandbox_options *wanted,
                 local_sandbox_callback done, void *context)
{
	local_find(scope, name, done, context);
}

void local_check(struct scope *scope, const struct sandbox_options *settings, local_callback done,
                 void *context)
{
	answer_soon(scope, (struct answer){.refused = true, .plain = done}, context);
}

void local_stop(struct scope *scope, const char *name, local_callback done, void *context)
{
	local_check(scope, NULL, done, context);
}

void local_remove(struct scope *scope, const char *name, local_callback done, void *context)
{
	local_check(scope, NULL, done, context);
}

void local_save_snapshot(struct scope *scope, const char *sandbox, const char *name,
                         local_snapshots_callback done, void *context)
{
	answer_soon(scope, (struct answer){.refused = true, .snapshots = done}, context);
}

void local_list_snapshots(struct scope *scope, local_snapshots_callback done, void *context)
{
	answer_soon(scope, (struct answer){.snapshots = done}, context);
}

void local_remove_snapshot(struct scope *scope, const char *name, local_callback done,
                           void *context)
{
	local_check(scope, NULL, done, context);
}
