#include "net/preconnect.h"

#include "loop/loop.h"
#include "net/transport/curl_pipe.h"

enum {
	IDLE_LIMIT_MS = 3000
};

struct preconnection {
	struct scope *scope;
	struct preconnection **slot; /* NULL once it is taken */
	struct curl_pipe *pipe;
	struct loop_timer *expiry;
	const char *address; /* once it is connected */
	curl_pipe_callback ready;
	void *context;
};

static void leave_slot(void *context)
{
	struct preconnection *preconnection = context;
	if (preconnection->slot)
		*preconnection->slot = NULL;
	preconnection->slot = NULL;
}

static void destroy(void *context)
{
	scope_destroy(((struct preconnection *)context)->scope);
}

static void on_connected(void *context, const struct error *error, const char *address)
{
	struct preconnection *preconnection = context;
	if (preconnection->ready) {
		preconnection->ready(preconnection->context, error, address);
	} else if (error) {
		destroy(preconnection);
	} else {
		preconnection->address = scope_strdup(preconnection->scope, address);
		loop_timer_start(preconnection->expiry, IDLE_LIMIT_MS);
	}
}

void preconnect_open(struct scope *scope, const struct origin *origin, struct preconnection **slot)
{
	if (*slot || origin->kind != ORIGIN_URL)
		return;
	struct scope *own = scope_create(scope);
	struct preconnection *preconnection = *slot = scope_alloc(own, sizeof(*preconnection));
	*preconnection = (struct preconnection){
		own, slot, .expiry = loop_timer_create(own, destroy, preconnection)};
	scope_on_destroy(own, leave_slot, preconnection);

	struct error ignored;
	const struct destination *destination =
		destination_create(own, origin, "/", NULL, &ignored);
	if (destination)
		preconnection->pipe = curl_pipe_open(own, destination, on_connected, preconnection);
	else
		destroy(preconnection);
}

static void report_connected(void *context)
{
	struct preconnection *preconnection = context;
	preconnection->ready(preconnection->context, NULL, preconnection->address);
}

struct curl_pipe *preconnect_take(struct preconnection *preconnection, struct scope *owner,
                                  curl_pipe_callback ready, void *context)
{
	leave_slot(preconnection);
	loop_timer_stop(preconnection->expiry);
	scope_detach(preconnection->scope);
	scope_on_destroy(owner, destroy, preconnection);
	preconnection->ready = ready;
	preconnection->context = context;
	if (preconnection->address)
		loop_defer(preconnection->scope, report_connected, preconnection);
	return preconnection->pipe;
}
