#include "server/work.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/host.h"
#include "base/text.h"
#include "base/thread.h"
#include "server/internal.h"

enum {
	THREAD_RETRY_MS = 100,
	/* How long a server that stops waits for releases, which may remove temporary files. */
	LAST_RELEASES_MS = 2000,
	MAX_THREADS = SERVER_WORK_THREADS + SERVER_WORK_RESERVED_THREADS,
};

/*
 * Threads are made on demand and last as long as the server. A thread may have started a program,
 * and one that asks to die with its parent, as bubblewrap does, would die with that thread.
 */
struct thread_pool {
	/* Only the loop uses these. */
	struct list waiting, running;
	size_t running_count, thread_count;
	pthread_t threads[MAX_THREADS];
	struct server_watch *watch;
	struct server_timer *retry;

	int wake_pipe[2];
	pthread_mutex_t lock; /* of what follows */
	pthread_cond_t has_ready;
	struct list ready, finished;
	bool closing;
};

struct server_work {
	struct thread_pool *pool;
	struct list link;     /* in `waiting` or `running` */
	struct list handover; /* in `ready` or `finished` */
	char *key;
	void *state;
	server_work_function *step, *done, *release;
	bool busy, running, has_run, uses_reserve, released;
	atomic_bool cancelled;
};

static void run_step(struct server_work *work)
{
	if (!work->cancelled)
		work->step(work->state);
	if (work->cancelled) {
		work->release(work->state);
		work->released = true;
	}
}

static void *run_thread(void *context)
{
	struct thread_pool *pool = context;
	pthread_mutex_lock(&pool->lock);
	while (!pool->closing) {
		struct list *link = list_pop(&pool->ready);
		if (!link) {
			pthread_cond_wait(&pool->has_ready, &pool->lock);
			continue;
		}
		pthread_mutex_unlock(&pool->lock);
		run_step(CONTAINER_OF(link, struct server_work, handover));
		pthread_mutex_lock(&pool->lock);
		if (list_empty(&pool->finished) && write(pool->wake_pipe[1], "", 1) < 0)
			abort();
		list_append(&pool->finished, link);
	}
	pthread_mutex_unlock(&pool->lock);
	return NULL;
}

static bool add_thread(struct thread_pool *pool)
{
	bool added = thread_start(&pool->threads[pool->thread_count], run_thread, pool) == 0;
	pool->thread_count += added;
	return added;
}

static bool may_run(struct thread_pool *pool, const struct server_work *work)
{
	if (pool->running_count >= (work->uses_reserve ? MAX_THREADS : SERVER_WORK_THREADS))
		return false;
	LIST_FOR_EACH (struct server_work, other, &pool->running, link) {
		if (work->key && text_equals(other->key, work->key))
			return false;
	}
	return true;
}

static void hand_out(void *context)
{
	struct thread_pool *pool = context;
	LIST_FOR_EACH (struct server_work, work, &pool->waiting, link) {
		if (!may_run(pool, work))
			continue;
		if (pool->running_count == pool->thread_count && !add_thread(pool)) {
			/* The sandbox is at its limit of processes, most likely. */
			server_timer_start(pool->retry, THREAD_RETRY_MS);
			return;
		}
		list_remove(&work->link);
		list_append(&pool->running, &work->link);
		pool->running_count++;
		work->running = work->has_run = true;
		pthread_mutex_lock(&pool->lock);
		list_append(&pool->ready, &work->handover);
		pthread_mutex_unlock(&pool->lock);
		pthread_cond_signal(&pool->has_ready);
	}
}

static void finish_step(struct server_work *work)
{
	struct thread_pool *pool = work->pool;
	list_remove(&work->link);
	pool->running_count--;
	work->running = false;
	if (work->released) {
		free(work->key);
		free(work);
	} else if (work->cancelled) {
		list_append(&pool->waiting, &work->link);
	} else {
		work->busy = false;
		work->done(work->state);
	}
}

static void collect(void *context, unsigned ready)
{
	struct thread_pool *pool = context;
	char byte;
	if (read(pool->wake_pipe[0], &byte, 1) <= 0)
		return;
	struct list finished;
	list_init(&finished);
	pthread_mutex_lock(&pool->lock);
	for (struct list *link; (link = list_pop(&pool->finished));)
		list_append(&finished, link);
	pthread_mutex_unlock(&pool->lock);
	for (struct list *link; (link = list_pop(&finished));)
		finish_step(CONTAINER_OF(link, struct server_work, handover));
	hand_out(pool);
}

struct server_work *server_work_create(struct server *server, const char *key,
                                       server_work_function *release, void *state)
{
	struct server_work *work = xmalloc(sizeof(*work));
	*work = (struct server_work){.pool = server->pool,
	                             .key = key ? xstrdup(key) : NULL,
	                             .state = state,
	                             .release = release};
	return work;
}

void server_work_destroy(struct server_work *work)
{
	if (!work)
		return;
	work->cancelled = true;
	if (work->running)
		return;
	list_remove(&work->link);
	/* It has touched no file, and need not wait in line behind a hung one. */
	if (!work->has_run) {
		free(work->key);
		work->key = NULL;
	}
	server_work_start(work, NULL, NULL);
}

void server_work_use_reserve(struct server_work *work)
{
	work->uses_reserve = true;
}

void server_work_start(struct server_work *work, server_work_function *step,
                       server_work_function *done)
{
	work->step = step;
	work->done = done;
	work->busy = true;
	list_append(&work->pool->waiting, &work->link);
	hand_out(work->pool);
}

bool server_work_busy(const struct server_work *work)
{
	return work->busy;
}

bool server_work_cancelled(const struct server_work *work)
{
	return work->cancelled;
}

bool thread_pool_create(struct server *server, struct error *error)
{
	int ends[2];
	if (host_pipe(ends, O_NONBLOCK) != 0)
		return error_set_errno(error, errno, "cannot create a pipe");
	struct thread_pool *pool = server->pool = xmalloc(sizeof(*pool));
	*pool = (struct thread_pool){
		.watch = server_watch_create(server, ends[0], collect, pool),
		.retry = server_timer_create(server, hand_out, pool),
		.wake_pipe = {ends[0], ends[1]},
		.lock = PTHREAD_MUTEX_INITIALIZER,
		.has_ready = PTHREAD_COND_INITIALIZER,
	};
	list_init(&pool->waiting);
	list_init(&pool->running);
	list_init(&pool->ready);
	list_init(&pool->finished);
	server_watch_set(pool->watch, SERVER_READABLE);
	return true;
}

void thread_pool_destroy(struct thread_pool *pool)
{
	if (!pool)
		return;
	uint64_t deadline = clock_monotonic_ms() + LAST_RELEASES_MS;
	for (uint64_t now; pool->running_count > 0 && (now = clock_monotonic_ms()) < deadline;) {
		poll(&(struct pollfd){pool->wake_pipe[0], POLLIN}, 1, (int)(deadline - now));
		collect(pool, SERVER_READABLE);
	}
	server_watch_destroy(pool->watch);
	server_timer_destroy(pool->retry);
	/* A hung thread may yet wake up, and needs the pool then. */
	if (pool->running_count > 0)
		return;
	pthread_mutex_lock(&pool->lock);
	pool->closing = true;
	pthread_mutex_unlock(&pool->lock);
	pthread_cond_broadcast(&pool->has_ready);
	for (size_t i = 0; i < pool->thread_count; i++)
		pthread_join(pool->threads[i], NULL);
	close(pool->wake_pipe[0]);
	close(pool->wake_pipe[1]);
	free(pool);
}
