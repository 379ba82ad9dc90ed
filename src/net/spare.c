#include "net/spare.h"

#include "loop/loop.h"
#include "net/transport/curl_pipe.h"

enum {
	IDLE_LIMIT_MS = 3000
};

struct spare {
	struct scope *scope;
	struct spare **slot; /* NULL once it is taken */
	struct curl_pipe *pipe;
	struct loop_timer *expiry;
	const char *address; /* once it is connected */
	curl_pipe_callback ready;
	void *context;
};

static void leave_slot(void *context)
{
	struct spare *spare = context;
	if (spare->slot)
		*spare->slot = NULL;
	spare->slot = NULL;
}

static void destroy(void *context)
{
	scope_destroy(((struct spare *)context)->scope);
}

static void on_connected(void *context, const struct error *error, const char *address)
{
	struct spare *spare = context;
	if (spare->ready) {
		spare->ready(spare->context, error, address);
	} else if (error) {
		destroy(spare);
	} else {
		spare->address = scope_strdup(spare->scope, address);
		loop_timer_start(spare->expiry, IDLE_LIMIT_MS);
	}
}

void spare_open(struct scope *scope, const struct origin *origin, struct spare **slot)
{
	if (*slot || origin->socket_path)
		return;
	struct scope *own = scope_create(scope);
	struct spare *spare = *slot = scope_alloc(own, sizeof(*spare));
	*spare = (struct spare){own, slot, .expiry = loop_timer_create(own, destroy, spare)};
	scope_on_destroy(own, leave_slot, spare);

	struct error ignored;
	const struct destination *destination =
		destination_create(own, origin, "/", NULL, &ignored);
	if (destination)
		spare->pipe = curl_pipe_open(own, destination, on_connected, spare, &ignored);
	if (!spare->pipe)
		destroy(spare);
}

static void report_connected(void *context)
{
	struct spare *spare = context;
	spare->ready(spare->context, NULL, spare->address);
}

struct curl_pipe *spare_take(struct spare *spare, struct scope *owner, curl_pipe_callback ready,
                             void *context)
{
	leave_slot(spare);
	loop_timer_stop(spare->expiry);
	scope_detach(spare->scope);
	scope_on_destroy(owner, destroy, spare);
	spare->ready = ready;
	spare->context = context;
	if (spare->address)
		loop_defer(spare->scope, report_connected, spare);
	return spare->pipe;
}
