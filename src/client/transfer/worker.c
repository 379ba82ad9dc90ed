#include "client/transfer/worker.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/files.h"
#include "client/core/thread.h"
#include "loop/loop.h"

enum {
	CLEAN_UP_LIMIT_MS = 10 * 1000
};

/* A pipe, which is readable from when it is rung until it is silenced. */
struct bell {
	int heard_at, rung_at;
};

struct worker {
	void (*run)(struct worker *worker, void *context);
	scope_callback ended;
	void *context;
	pthread_t thread;
	struct bell bell;         /* wakes the loop */
	struct bell cancellation; /* readable for good once it is cancelled */
	atomic_bool cancelled;
	struct scope *scope;

	pthread_mutex_t lock; /* for what follows, and for each errand's own state */
	pthread_cond_t errand_ended;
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

/* With the lock held. The thread may free the errand as soon as that is released. */
static void settle(struct errand *errand, const struct error *error)
{
	list_remove(&errand->link);
	errand->error = error ? *error : (struct error){0};
	errand->under_way = false;
	pthread_cond_broadcast(&errand->worker->errand_ended);
}

void errand_end(void *context, const struct error *error)
{
	struct errand *errand = context;
	struct worker *worker = errand->worker;
	struct error outcome = error ? *error : (struct error){0};
	scope_destroy(errand->scope);
	errand->scope = NULL;
	pthread_mutex_lock(&worker->lock);
	settle(errand, &outcome);
	pthread_mutex_unlock(&worker->lock);
}

static void end_cancelled(void *errand)
{
	struct error error;
	set_cancelled(&error);
	errand_end(errand, &error);
}

static bool is_unwanted(const struct errand *errand)
{
	return errand->recalled || (errand->worker->cancelled && !errand->cleans_up);
}

/* The next errand that needs the loop's attention, or NULL. */
static struct errand *take_next(struct worker *worker, bool *unwanted)
{
	struct errand *next = NULL;
	pthread_mutex_lock(&worker->lock);
	LIST_FOR_EACH (struct errand, errand, &worker->started, link) {
		if (is_unwanted(errand))
			next = errand;
	}
	if (!next && !list_empty(&worker->sent)) {
		next = CONTAINER_OF(list_pop(&worker->sent), struct errand, link);
		list_append(&worker->started, &next->link);
	}
	*unwanted = next && is_unwanted(next);
	pthread_mutex_unlock(&worker->lock);
	return next;
}

static void on_bell(void *context, unsigned events)
{
	struct worker *worker = context;
	silence(worker->bell);

	bool unwanted;
	for (struct errand *errand; (errand = take_next(worker, &unwanted));) {
		if (unwanted) {
			end_cancelled(errand);
			continue;
		}
		errand->scope = scope_create(worker->scope);
		if (errand->cleans_up)
			loop_timer_start(loop_timer_create(errand->scope, end_cancelled, errand),
			                 CLEAN_UP_LIMIT_MS);
		errand->start(errand);
	}

	pthread_mutex_lock(&worker->lock);
	bool returned = worker->returned;
	worker->returned = false;
	pthread_mutex_unlock(&worker->lock);
	if (returned)
		worker->ended(worker->context);
}

static void *run_thread(void *context)
{
	struct worker *worker = context;
	worker->run(worker, worker->context);
	pthread_mutex_lock(&worker->lock);
	worker->returned = true;
	pthread_mutex_unlock(&worker->lock);
	ring(worker->bell);
	return NULL;
}

static void release(struct worker *worker)
{
	bell_finish(worker->bell);
	bell_finish(worker->cancellation);
	pthread_cond_destroy(&worker->errand_ended);
	pthread_mutex_destroy(&worker->lock);
	free(worker);
}

struct worker *worker_start(struct scope *parent, void (*run)(struct worker *worker, void *context),
                            scope_callback ended, void *context, struct error *error)
{
	struct worker *worker = xcalloc(1, sizeof(*worker));
	worker->run = run;
	worker->ended = ended;
	worker->context = context;
	pthread_mutex_init(&worker->lock, NULL);
	pthread_cond_init(&worker->errand_ended, NULL);
	list_init(&worker->sent);
	list_init(&worker->started);

	bool has_bell = bell_init(&worker->bell);
	int failure = bell_init(&worker->cancellation) && has_bell
	                      ? thread_start(&worker->thread, run_thread, worker)
	                      : errno;
	if (failure) {
		error_set_errno(error, failure, "cannot start the copy");
		release(worker);
		return NULL;
	}
	worker->scope = scope_create(parent);
	loop_watch_set(loop_watch_create(worker->scope, worker->bell.heard_at, on_bell, worker),
	               LOOP_READABLE);
	return worker;
}

void worker_cancel(struct worker *worker)
{
	worker->cancelled = true;
	ring(worker->cancellation);
	ring(worker->bell);
}

void worker_destroy(struct worker *worker)
{
	if (!worker)
		return;
	scope_destroy(worker->scope);
	worker_cancel(worker);

	struct error error;
	set_cancelled(&error);
	pthread_mutex_lock(&worker->lock);
	worker->abandoned = true;
	for (struct list *link;
	     (link = list_pop(&worker->sent)) || (link = list_pop(&worker->started));)
		settle(CONTAINER_OF(link, struct errand, link), &error);
	pthread_mutex_unlock(&worker->lock);

	pthread_join(worker->thread, NULL);
	release(worker);
}

struct scope *worker_scope(struct worker *worker)
{
	return worker->scope;
}

void errand_send(struct worker *worker, struct errand *errand)
{
	errand->worker = worker;
	errand->scope = NULL;
	errand->recalled = false;
	pthread_mutex_lock(&worker->lock);
	errand->under_way = !worker->abandoned;
	if (errand->under_way)
		list_append(&worker->sent, &errand->link);
	else
		set_cancelled(&errand->error);
	pthread_mutex_unlock(&worker->lock);
	ring(worker->bell);
}

bool errand_await(struct errand *errand, struct error *error)
{
	struct worker *worker = errand->worker;
	pthread_mutex_lock(&worker->lock);
	while (errand->under_way)
		pthread_cond_wait(&worker->errand_ended, &worker->lock);
	pthread_mutex_unlock(&worker->lock);
	if (errand->error.kind != ERROR_NONE)
		*error = errand->error;
	return errand->error.kind == ERROR_NONE;
}

bool errand_run(struct worker *worker, struct errand *errand, struct error *error)
{
	errand_send(worker, errand);
	return errand_await(errand, error);
}

void errand_recall(struct errand *errand)
{
	struct worker *worker = errand->worker;
	if (!worker)
		return;
	pthread_mutex_lock(&worker->lock);
	errand->recalled = true;
	pthread_mutex_unlock(&worker->lock);
	ring(worker->bell);
	struct error ignored;
	errand_await(errand, &ignored);
}

bool worker_check(struct worker *worker, struct error *error)
{
	return !worker->cancelled || set_cancelled(error);
}

static bool poll_with_cancellation(struct worker *worker, struct pollfd wanted, int milliseconds,
                                   struct error *error)
{
	struct pollfd watched[] = {{worker->cancellation.heard_at, POLLIN}, wanted};
	while (poll(watched, COUNT_OF(watched), milliseconds) < 0 && errno == EINTR)
		continue;
	return worker_check(worker, error);
}

bool worker_sleep(struct worker *worker, int milliseconds, struct error *error)
{
	return poll_with_cancellation(worker, (struct pollfd){.fd = -1}, milliseconds, error);
}

bool worker_wait_for(struct worker *worker, int fd, short events, struct error *error)
{
	return poll_with_cancellation(worker, (struct pollfd){fd, events}, -1, error);
}
