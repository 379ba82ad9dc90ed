/* For a build without local sandboxes: lists are empty, and all else is refused. */
#include "local/operation.h"

bool operation_perform(struct local_operation *operation, const struct work *work)
{
	if (operation->action == LOCAL_LIST || operation->action == LOCAL_LIST_SNAPSHOTS)
		return true;
	error_set(&operation->error, ERROR_UNSUPPORTED,
	          "this dunemux was built without local sandboxes");
	return error_advise(&operation->error, "use an endpoint: dunemux endpoint add NAME URL");
}

void operation_free_results(struct local_operation *operation)
{
}

bool local_watch(struct scope *scope, scope_callback changed, void *context)
{
	return false;
}
