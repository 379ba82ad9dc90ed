#include "client/transfer/volume/thread.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/files.h"
#include "base/host.h"
#include "base/thread.h"
#include "loop/loop.h"
#include "loop/work.h"

enum {
	CLEAN_UP_LIMIT_MS = 10 * 1000
};

/* A pipe, which is readable from when it is set until it is cleared. */
struct wakeup {
	int read_end, write_end;
};

struct copy_thread {
	const struct copy_thread_callbacks *callbacks;
	void *context;
	struct wakeup wakeup;       /* wakes the loop */
	struct wakeup cancellation; /* readable for good once it is cancelled */
	atomic_bool cancelled;
	struct scope *scope; /* of the calls; NULL once it is destroyed */

	pthread_mutex_t lock; /* for what follows, and for each call's own state */
	pthread_cond_t call_ended;
	struct list sent;
	struct list started;
	bool abandoned;
};

static bool wakeup_init(struct wakeup *wakeup)
{
	int ends[2] = {-1, -1};
	bool made = host_pipe(ends, O_NONBLOCK) == 0;
	*wakeup = (struct wakeup){ends[0], ends[1]};
	return made;
}

static void wakeup_finish(struct wakeup wakeup)
{
	if (wakeup.read_end < 0)
		return;
	close(wakeup.read_end);
	close(wakeup.write_end);
}

/* A pipe that is full is readable already. */
static void wakeup_set(struct wakeup wakeup)
{
	write_all(wakeup.write_end, span_of("!"));
}

static void wakeup_clear(struct wakeup wakeup)
{
	char bytes[64];
	while (read(wakeup.read_end, bytes, sizeof(bytes)) == sizeof(bytes))
		continue;
}

static bool set_cancelled(struct error *error)
{
	return error_set(error, ERROR_CANCELLED, "the copy was cancelled");
}

/* With the lock held. The thread may free the call as soon as that is released. */
static void mark_ended(struct loop_call *call, const struct error *error)
{
	list_remove(&call->link);
	call->error = error ? *error : (struct error){0};
	call->under_way = false;
	pthread_cond_broadcast(&call->thread->call_ended);
}

void loop_call_end(void *context, const struct error *error)
{
	struct loop_call *call = context;
	struct copy_thread *thread = call->thread;
	struct error outcome = error ? *error : (struct error){0};
	scope_destroy(call->scope);
	call->scope = NULL;
	pthread_mutex_lock(&thread->lock);
	mark_ended(call, &outcome);
	pthread_mutex_unlock(&thread->lock);
}

static void end_cancelled(void *call)
{
	struct error error;
	set_cancelled(&error);
	loop_call_end(call, &error);
}

static bool is_unwanted(const struct loop_call *call)
{
	return call->recalled || (call->thread->cancelled && !call->cleans_up);
}

/* The next call that needs the loop's attention, or NULL. */
static struct loop_call *take_next(struct copy_thread *thread, bool *unwanted)
{
	struct loop_call *next = NULL;
	pthread_mutex_lock(&thread->lock);
	LIST_FOR_EACH (struct loop_call, call, &thread->started, link) {
		if (is_unwanted(call))
			next = call;
	}
	if (!next && !list_empty(&thread->sent)) {
		next = CONTAINER_OF(list_pop(&thread->sent), struct loop_call, link);
		list_append(&thread->started, &next->link);
	}
	*unwanted = next && is_unwanted(next);
	pthread_mutex_unlock(&thread->lock);
	return next;
}

static void on_wakeup(void *context, unsigned events)
{
	struct copy_thread *thread = context;
	wakeup_clear(thread->wakeup);

	bool unwanted;
	for (struct loop_call *call; (call = take_next(thread, &unwanted));) {
		if (unwanted) {
			end_cancelled(call);
			continue;
		}
		call->scope = scope_create(thread->scope);
		if (call->cleans_up)
			loop_timer_start(loop_timer_create(call->scope, end_cancelled, call),
			                 CLEAN_UP_LIMIT_MS);
		call->start(call);
	}
}

static void run(void *job, const struct work *work)
{
	struct copy_thread *thread = job;
	thread->callbacks->run(thread, thread->context);
}

static void forget_scope(void *context)
{
	((struct copy_thread *)context)->scope = NULL;
}

/* Calls point into the thread's memory, so they are stopped before it is told that they failed. */
static void interrupt(void *job)
{
	struct copy_thread *thread = job;
	scope_destroy(thread->scope);
	copy_thread_cancel(thread);

	struct error error;
	set_cancelled(&error);
	pthread_mutex_lock(&thread->lock);
	thread->abandoned = true;
	for (struct list *link;
	     (link = list_pop(&thread->sent)) || (link = list_pop(&thread->started));)
		mark_ended(CONTAINER_OF(link, struct loop_call, link), &error);
	pthread_mutex_unlock(&thread->lock);
}

static void on_ended(void *context, void *job)
{
	struct copy_thread *thread = job;
	scope_destroy(thread->scope);
	thread->callbacks->ended(thread->context);
}

static void release(void *job)
{
	struct copy_thread *thread = job;
	if (thread->abandoned)
		thread->callbacks->abandoned(thread->context);
	wakeup_finish(thread->wakeup);
	wakeup_finish(thread->cancellation);
	pthread_cond_destroy(&thread->call_ended);
	pthread_mutex_destroy(&thread->lock);
	free(thread);
}

struct copy_thread *copy_thread_start(struct scope *parent,
                                      const struct copy_thread_callbacks *callbacks, void *context,
                                      struct error *error)
{
	static const struct work_type type = {run, on_ended, release, interrupt};
	struct copy_thread *thread = xcalloc(1, sizeof(*thread));
	thread->callbacks = callbacks;
	thread->context = context;
	pthread_mutex_init(&thread->lock, NULL);
	pthread_cond_init(&thread->call_ended, NULL);
	list_init(&thread->sent);
	list_init(&thread->started);

	bool has_wakeup = wakeup_init(&thread->wakeup);
	if (!wakeup_init(&thread->cancellation) || !has_wakeup) {
		error_set_errno(error, errno, "cannot start the copy");
		release(thread);
		return NULL;
	}
	thread->scope = scope_create(parent);
	scope_on_destroy(thread->scope, forget_scope, thread);
	loop_watch_set(loop_watch_create(thread->scope, thread->wakeup.read_end, on_wakeup, thread),
	               LOOP_READABLE);
	work_start(parent, &type, thread, NULL);
	return thread;
}

void copy_thread_cancel(struct copy_thread *thread)
{
	thread->cancelled = true;
	wakeup_set(thread->cancellation);
	wakeup_set(thread->wakeup);
}

struct scope *copy_thread_scope(struct copy_thread *thread)
{
	return thread->scope;
}

void loop_call_send(struct copy_thread *thread, struct loop_call *call)
{
	call->thread = thread;
	call->scope = NULL;
	call->recalled = false;
	pthread_mutex_lock(&thread->lock);
	call->under_way = !thread->abandoned;
	if (call->under_way)
		list_append(&thread->sent, &call->link);
	else
		set_cancelled(&call->error);
	pthread_mutex_unlock(&thread->lock);
	wakeup_set(thread->wakeup);
}

bool loop_call_await(struct loop_call *call, struct error *error)
{
	struct copy_thread *thread = call->thread;
	pthread_mutex_lock(&thread->lock);
	while (call->under_way)
		pthread_cond_wait(&thread->call_ended, &thread->lock);
	pthread_mutex_unlock(&thread->lock);
	if (call->error.kind != ERROR_NONE)
		*error = call->error;
	return call->error.kind == ERROR_NONE;
}

bool loop_call_run(struct copy_thread *thread, struct loop_call *call, struct error *error)
{
	loop_call_send(thread, call);
	return loop_call_await(call, error);
}

void loop_call_recall(struct loop_call *call)
{
	struct copy_thread *thread = call->thread;
	if (!thread)
		return;
	pthread_mutex_lock(&thread->lock);
	call->recalled = true;
	pthread_mutex_unlock(&thread->lock);
	wakeup_set(thread->wakeup);
	struct error ignored;
	loop_call_await(call, &ignored);
}

bool copy_thread_is_cancelled(const void *thread)
{
	return ((const struct copy_thread *)thread)->cancelled;
}

bool copy_thread_check(struct copy_thread *thread, struct error *error)
{
	return !thread->cancelled || set_cancelled(error);
}

static bool poll_with_cancellation(struct copy_thread *thread, struct pollfd wanted,
                                   int milliseconds, struct error *error)
{
	struct pollfd watched[] = {{thread->cancellation.read_end, POLLIN}, wanted};
	while (poll(watched, COUNT_OF(watched), milliseconds) < 0 && errno == EINTR)
		continue;
	return copy_thread_check(thread, error);
}

bool copy_thread_sleep(struct copy_thread *thread, int milliseconds, struct error *error)
{
	return poll_with_cancellation(thread, (struct pollfd){.fd = -1}, milliseconds, error);
}

bool copy_thread_wait_for(struct copy_thread *thread, int fd, short events, struct error *error)
{
	return poll_with_cancellation(thread, (struct pollfd){fd, events}, -1, error);
}
