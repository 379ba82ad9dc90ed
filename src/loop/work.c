#include "loop/work.h"

#include <stdatomic.h>
#include <stdlib.h>

#include "base/thread.h"
#include "loop/private.h"

enum {
	RETRY_MS = 100
};

struct work {
	uv_async_t returned; /* first, for loop_release_handle */
	struct list link;    /* in the loop's queue, until it has a thread */
	pthread_t thread;
	struct loop *loop;
	struct scope *scope;
	const struct work_type *type;
	void *job;
	void *context;
	bool threaded, finished;
	atomic_bool cancelled, has_milestone, has_returned;
};

static void cancel(void *context)
{
	struct work *work = context;
	work->cancelled = true;
	if (work->type->interrupt && !work->finished)
		work->type->interrupt(work->job);
}

static void *run_thread(void *context)
{
	struct work *work = context;
	work->type->run(work->job, work);
	work->has_returned = true;
	uv_async_send(&work->returned);
	return NULL;
}

static void start_queued(struct loop *loop);

static void on_retry(uv_timer_t *timer)
{
	start_queued(CONTAINER_OF(timer, struct loop, work_retry));
}

static void start_queued(struct loop *loop)
{
	LIST_FOR_EACH (struct work, work, &loop->queued_work, link) {
		bool counted = !work->type->interrupt;
		if (counted && loop->jobs == WORK_THREAD_LIMIT)
			return;
		if (work->cancelled) {
			uv_async_send(&work->returned);
		} else if (thread_start(&work->thread, run_thread, work) != 0) {
			/* The system has no thread to spare just now. */
			uv_timer_start(&loop->work_retry, on_retry, RETRY_MS, 0);
			return;
		}
		work->threaded = !work->cancelled;
		list_remove(&work->link);
		loop->jobs += counted;
	}
}

static void on_return(uv_async_t *handle)
{
	struct work *work = CONTAINER_OF(handle, struct work, returned);
	/* Read first, so that a milestone just before the end is not missed. */
	bool has_returned = work->has_returned;
	if (atomic_exchange(&work->has_milestone, false) && !work->cancelled) {
		work->loop->events++;
		work->type->milestone(work->context, work->job);
	}
	if (work->threaded && !has_returned)
		return;
	if (work->threaded)
		pthread_join(work->thread, NULL);
	work->finished = true;
	work->loop->jobs -= !work->type->interrupt;
	work->loop->events++;
	start_queued(work->loop);
	if (!work->cancelled) {
		scope_destroy(work->scope);
		if (work->type->done)
			work->type->done(work->context, work->job);
	}
	if (work->type->release)
		work->type->release(work->job);
	loop_release_handle(handle);
}

void work_start(struct scope *scope, const struct work_type *type, void *job, void *context)
{
	struct loop *loop = scope_loop(scope);
	struct work *work = xmalloc(sizeof(*work));
	*work = (struct work){.loop = loop,
	                      .scope = scope_create(scope),
	                      .type = type,
	                      .job = job,
	                      .context = context};
	uv_async_init(&loop->uv, &work->returned, on_return);
	scope_on_destroy(work->scope, cancel, work);
	/* Appending to the first link puts it at the front. */
	list_append(type->interrupt ? loop->queued_work.next : &loop->queued_work, &work->link);
	start_queued(loop);
}

void work_reach_milestone(const struct work *work)
{
	struct work *own = (struct work *)work;
	own->has_milestone = true;
	uv_async_send(&own->returned);
}

bool work_cancelled(const struct work *work)
{
	return work->cancelled;
}
