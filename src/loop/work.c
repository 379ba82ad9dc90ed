#include "loop/work.h"

#include <stdatomic.h>
#include <stdlib.h>

#include "loop/private.h"

struct work {
	uv_work_t request;
	struct loop *loop;
	struct scope *scope;
	const struct work_type *type;
	void *job;
	void *context;
	atomic_bool cancelled;
};

static void cancel(void *context)
{
	struct work *work = context;
	work->cancelled = true;
}

static void on_thread(uv_work_t *request)
{
	struct work *work = CONTAINER_OF(request, struct work, request);
	if (!work->cancelled)
		work->type->run(work->job, work);
}

static void on_return(uv_work_t *request, int status)
{
	struct work *work = CONTAINER_OF(request, struct work, request);
	work->loop->jobs--;
	work->loop->events++;
	if (!work->cancelled) {
		scope_destroy(work->scope);
		work->type->done(work->context, work->job);
	}
	if (work->type->release)
		work->type->release(work->job);
	free(work);
}

void work_start(struct scope *scope, const struct work_type *type, void *job, void *context)
{
	struct work *work = xcalloc(1, sizeof(*work));
	work->loop = scope_loop(scope);
	work->scope = scope_create(scope);
	work->type = type;
	work->job = job;
	work->context = context;
	scope_on_destroy(work->scope, cancel, work);
	work->loop->jobs++;
	uv_queue_work(&work->loop->uv, &work->request, on_thread, on_return);
}

bool work_cancelled(const struct work *work)
{
	return work->cancelled;
}
