#include "agent/records/disk_queue.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/clock.h"
#include "server/work.h"

enum {
	QUEUED_LIMIT = 16 << 20,
};

enum disk_action {
	DISK_WRITE,
	DISK_DESCRIBE,
	DISK_REMOVE,
};

struct disk_change {
	struct list link;
	enum disk_action action;
	char id[JOB_ID_MAX_LENGTH + 1];
	struct buffer bytes;
	unsigned flags;
	uint64_t time_ms;
	bool made;
	struct error error;
};

/* Changes, and who waits for them. */
struct disk_batch {
	struct list changes, waiters;
};

struct disk_queue {
	struct server_work *work;
	void (*written)(void *context, const char *id, const struct error *error);
	void *context;
	size_t queued;
	struct disk_batch next;

	/* The thread has these while it runs. The lock is for the end, when it may be running. */
	pthread_mutex_t lock;
	struct record_store *store; /* NULL once the queue is destroyed */
	struct disk_batch current;
};

static void make_changes(struct record_store *store, struct list *changes)
{
	LIST_FOR_EACH (struct disk_change, change, changes, link) {
		struct span bytes = buffer_span(&change->bytes);
		if (change->made)
			continue;
		if (change->action == DISK_WRITE)
			record_store_write(store, change->id, bytes, change->flags, change->time_ms,
			                   &change->error);
		else if (change->action == DISK_DESCRIBE)
			record_store_describe(store, change->id, bytes, &change->error);
		else
			record_store_remove(store, change->id);
		change->made = true;
	}
}

static void change_free(struct disk_change *change)
{
	list_remove(&change->link);
	buffer_finish(&change->bytes);
	free(change);
}

static void write_batch(void *state)
{
	struct disk_queue *queue = state;
	pthread_mutex_lock(&queue->lock);
	if (queue->store)
		make_changes(queue->store, &queue->current.changes);
	pthread_mutex_unlock(&queue->lock);
}

static void move_all(struct list *from, struct list *to)
{
	for (struct list *link; (link = list_pop(from));)
		list_append(to, link);
}

static server_work_function on_batch_written;

static void start_batch(struct disk_queue *queue)
{
	if (server_work_busy(queue->work) || !list_empty(&queue->current.changes) ||
	    !list_empty(&queue->current.waiters) ||
	    (list_empty(&queue->next.changes) && list_empty(&queue->next.waiters)))
		return;
	move_all(&queue->next.changes, &queue->current.changes);
	move_all(&queue->next.waiters, &queue->current.waiters);
	server_work_start(queue->work, write_batch, on_batch_written);
}

static void on_batch_written(void *state)
{
	struct disk_queue *queue = state;
	LIST_FOR_EACH (struct disk_change, change, &queue->current.changes, link) {
		bool failed = change->error.kind != ERROR_NONE;
		queue->queued -= change->bytes.length;
		if (failed || (change->action == DISK_WRITE && change->bytes.length > 0))
			queue->written(queue->context, change->id, failed ? &change->error : NULL);
		change_free(change);
	}
	struct list waiters;
	list_init(&waiters);
	move_all(&queue->current.waiters, &waiters);
	start_batch(queue);
	for (struct list *link; (link = list_pop(&waiters));) {
		struct disk_waiter *waiter = CONTAINER_OF(link, struct disk_waiter, link);
		waiter->done(waiter);
	}
}

static void release(void *state)
{
	struct disk_queue *queue = state;
	pthread_mutex_destroy(&queue->lock);
	free(queue);
}

struct disk_queue *disk_queue_create(struct server *server, struct record_store *store,
                                     void (*written)(void *context, const char *id,
                                                     const struct error *error),
                                     void *context)
{
	struct disk_queue *queue = xmalloc(sizeof(*queue));
	*queue = (struct disk_queue){
		.work = server_work_create(server, NULL, release, queue),
		.written = written,
		.context = context,
		.store = store,
	};
	server_work_use_reserve(queue->work);
	pthread_mutex_init(&queue->lock, NULL);
	list_init(&queue->next.changes);
	list_init(&queue->next.waiters);
	list_init(&queue->current.changes);
	list_init(&queue->current.waiters);
	return queue;
}

static void finish_batch(struct record_store *store, struct disk_batch *batch)
{
	make_changes(store, &batch->changes);
	LIST_FOR_EACH (struct disk_change, change, &batch->changes, link)
		change_free(change);
	while (!list_empty(&batch->waiters))
		list_pop(&batch->waiters);
}

void disk_queue_destroy(struct disk_queue *queue)
{
	pthread_mutex_lock(&queue->lock);
	finish_batch(queue->store, &queue->current);
	finish_batch(queue->store, &queue->next);
	record_store_close(queue->store);
	queue->store = NULL;
	pthread_mutex_unlock(&queue->lock);
	server_work_destroy(queue->work);
}

static void add(struct disk_queue *queue, enum disk_action action, const char *id,
                struct buffer bytes, unsigned flags)
{
	struct disk_change *change = xmalloc(sizeof(*change));
	*change = (struct disk_change){
		.action = action, .bytes = bytes, .flags = flags, .time_ms = clock_wall_ms()};
	snprintf(change->id, sizeof(change->id), "%s", id);
	queue->queued += bytes.length;
	list_append(&queue->next.changes, &change->link);
	start_batch(queue);
}

void disk_queue_write(struct disk_queue *queue, const char *id, struct buffer *events,
                      unsigned flags)
{
	add(queue, DISK_WRITE, id, *events, flags);
	*events = (struct buffer){0};
}

void disk_queue_describe(struct disk_queue *queue, const struct job *job)
{
	struct buffer description = {0};
	record_describe(&description, job);
	add(queue, DISK_DESCRIBE, job->id, description, 0);
}

void disk_queue_remove(struct disk_queue *queue, const char *id)
{
	add(queue, DISK_REMOVE, id, (struct buffer){0}, 0);
}

bool disk_queue_is_full(const struct disk_queue *queue)
{
	return queue->queued > QUEUED_LIMIT;
}

void disk_queue_wait(struct disk_queue *queue, struct disk_waiter *waiter)
{
	list_append(&queue->next.waiters, &waiter->link);
	start_batch(queue);
}
