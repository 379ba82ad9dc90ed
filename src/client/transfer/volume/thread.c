#include "client/transfer/volume/thread.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/files.h"
#include "base/thread.h"
#include "loop/loop.h"

enum {
	CLEAN_UP_LIMIT_MS = 10 * 1000
};

/* A pipe, which is readable from when it is rung until it is silenced. */
struct bell {
	int heard_at, rung_at;
};

struct copy_thread {
	void (*run)(struct copy_thread *thread, void *context);
	scope_callback ended;
	void *context;
	pthread_t id;
	struct bell bell;         /* wakes the loop */
	struct bell cancellation; /* readable for good once it is cancelled */
	atomic_bool cancelled;
	struct scope *scope;

	pthread_mutex_t lock; /* for what follows, and for each call's own state */
	pthread_cond_t call_ended;
	struct list sent;
	struct list started;
	bool abandoned;
	bool returned;
};

static bool bell_init(struct bell *bell)
{
	int ends[2] = {-1, -1};
	bool made = pipe2(ends, O_CLOEXEC | O_NONBLOCK) == 0;
	*bell = (struct bell){ends[0], ends[1]};
	return made;
}

static void bell_finish(struct bell bell)
{
	if (bell.heard_at < 0)
		return;
	close(bell.heard_at);
	close(bell.rung_at);
}

/* A pipe that is full is ringing already. */
static void ring(struct bell bell)
{
	write_all(bell.rung_at, span_of("!"));
}

static void silence(struct bell bell)
{
	char rings[64];
	while (read(bell.heard_at, rings, sizeof(rings)) == sizeof(rings))
		continue;
}

static bool set_cancelled(struct error *error)
{
	return error_set(error, ERROR_CANCELLED, "the copy was cancelled");
}

/* With the lock held. The thread may free the call as soon as that is released. */
static void settle(struct loop_call *call, const struct error *error)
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
	settle(call, &outcome);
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

static void on_bell(void *context, unsigned events)
{
	struct copy_thread *thread = context;
	silence(thread->bell);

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

	pthread_mutex_lock(&thread->lock);
	bool returned = thread->returned;
	thread->returned = false;
	pthread_mutex_unlock(&thread->lock);
	if (returned)
		thread->ended(thread->context);
}

static void *run_thread(void *context)
{
	struct copy_thread *thread = context;
	thread->run(thread, thread->context);
	pthread_mutex_lock(&thread->lock);
	thread->returned = true;
	pthread_mutex_unlock(&thread->lock);
	ring(thread->bell);
	return NULL;
}

static void release(struct copy_thread *thread)
{
	bell_finish(thread->bell);
	bell_finish(thread->cancellation);
	pthread_cond_destroy(&thread->call_ended);
	pthread_mutex_destroy(&thread->lock);
	free(thread);
}

struct copy_thread *copy_thread_start(struct scope *parent,
                                      void (*run)(struct copy_thread *thread, void *context),
                                      scope_callback ended, void *context, struct error *error)
{
	struct copy_thread *thread = xcalloc(1, sizeof(*thread));
	thread->run = run;
	thread->ended = ended;
	thread->context = context;
	pthread_mutex_init(&thread->lock, NULL);
	pthread_cond_init(&thread->call_ended, NULL);
	list_init(&thread->sent);
	list_init(&thread->started);

	bool has_bell = bell_init(&thread->bell);
	int failure = bell_init(&thread->cancellation) && has_bell
	                      ? thread_start(&thread->id, run_thread, thread)
	                      : errno;
	if (failure) {
		error_set_errno(error, failure, "cannot start the copy");
		release(thread);
		return NULL;
	}
	thread->scope = scope_create(parent);
	loop_watch_set(loop_watch_create(thread->scope, thread->bell.heard_at, on_bell, thread),
	               LOOP_READABLE);
	return thread;
}

void copy_thread_cancel(struct copy_thread *thread)
{
	thread->cancelled = true;
	ring(thread->cancellation);
	ring(thread->bell);
}

void copy_thread_destroy(struct copy_thread *thread)
{
	if (!thread)
		return;
	scope_destroy(thread->scope);
	copy_thread_cancel(thread);

	struct error error;
	set_cancelled(&error);
	pthread_mutex_lock(&thread->lock);
	thread->abandoned = true;
	for (struct list *link;
	     (link = list_pop(&thread->sent)) || (link = list_pop(&thread->started));)
		settle(CONTAINER_OF(link, struct loop_call, link), &error);
	pthread_mutex_unlock(&thread->lock);

	pthread_join(thread->id, NULL);
	release(thread);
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
	ring(thread->bell);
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
	ring(thread->bell);
	struct error ignored;
	loop_call_await(call, &ignored);
}

bool copy_thread_check(struct copy_thread *thread, struct error *error)
{
	return !thread->cancelled || set_cancelled(error);
}

static bool poll_with_cancellation(struct copy_thread *thread, struct pollfd wanted,
                                   int milliseconds, struct error *error)
{
	struct pollfd watched[] = {{thread->cancellation.heard_at, POLLIN}, wanted};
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
