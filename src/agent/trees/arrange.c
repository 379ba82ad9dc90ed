/* Making folders, renaming and deleting. */
#include <errno.h>
#include <stdlib.h>

#include "agent/trees/chore.h"
#include "agent/trees/routes.h"
#include "agent/workspace.h"
#include "tree/removal.h"

void route_make_directory(struct call *call)
{
	if (mkdir(call->path, ACCESSPERMS) == 0)
		reply_done(call->exchange);
	else
		reply_errno(call->exchange, errno, "create", call->given_path);
}

void route_rename_file(struct call *call)
{
	char *given = json_path_value(json_object_get(call->body, "to"));
	if (!given) {
		reply_invalid(call->exchange, "to must be a percent-encoded path");
		return;
	}
	char *new_path = workspace_resolve(call->agent->workspace, given);
	if (rename_to_free_path(call->path, new_path))
		reply_done(call->exchange);
	else if (errno == EEXIST)
		reply_errno(call->exchange, errno, "rename it to", given);
	else
		reply_errno(call->exchange, errno, "rename", call->given_path);
	free(new_path);
	free(given);
}

static bool remove_next(struct chore *chore)
{
	struct error error;
	enum walk_result result = removal_step(chore->state, &error);
	if (result == WALK_FAILED)
		return chore_fail(chore, &error, 0);
	if (result == WALK_OVER)
		reply_done(chore->exchange);
	return result == WALK_ENTRY;
}

static void end_removal(struct chore *chore)
{
	removal_destroy(chore->state);
}

void route_remove_file(struct call *call)
{
	static const struct chore_type type = {remove_next, end_removal};
	chore_start(call, &type)->state = removal_create(call->path);
}
