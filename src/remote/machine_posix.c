/* For a build without the agent. */
#include "loop/loop.h"
#include "remote/machine.h"

struct machine_refusal {
	machine_reached *done;
	void *context;
};

static void refuse(void *context)
{
	const struct machine_refusal *refusal = context;
	struct error error;
	error_set(&error, ERROR_UNSUPPORTED, "this dunemux was built without local sessions");
	error_advise(&error, "use another machine: dunemux endpoint add NAME ssh://HOST");
	refusal->done(refusal->context, &error, NULL);
}

void machine_reach(struct scope *scope, const struct machine_request *request,
                   machine_reached *done, void *context)
{
	struct machine_refusal *refusal = scope_alloc(scope, sizeof(*refusal));
	*refusal = (struct machine_refusal){done, context};
	loop_defer(scope, refuse, refusal);
}
