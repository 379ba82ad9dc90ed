/* Takes what is to be written to the sandbox's records, and writes it in order on a thread. */
#pragma once

#include "base/list.h"
#include "record/store.h"
#include "server/server.h"

struct disk_queue;

/* Takes over the store. `written` hears of each write, on the loop; `error` is NULL for success. */
NEVER_NULL struct disk_queue *disk_queue_create(struct server *server, struct record_store *store,
                                                void (*written)(void *context, const char *id,
                                                                const struct error *error),
                                                void *context);
/* Waits until all is written. Waiters are dropped uncalled. */
void disk_queue_destroy(struct disk_queue *queue);

/* As the functions of record/store.h. `events` is taken over, and left empty. */
void disk_queue_write(struct disk_queue *queue, const char *id, struct buffer *events,
                      unsigned flags);
void disk_queue_describe(struct disk_queue *queue, const struct job *job);
void disk_queue_remove(struct disk_queue *queue, const char *id);
/* Whether the disk is so far behind that no more events should be added. */
bool disk_queue_is_full(const struct disk_queue *queue);

struct disk_waiter {
	struct list link; /* list_remove ends the wait */
	void (*done)(struct disk_waiter *waiter);
};

/* Calls back once all that was added before is written, and never from inside this call. */
void disk_queue_wait(struct disk_queue *queue, struct disk_waiter *waiter);
