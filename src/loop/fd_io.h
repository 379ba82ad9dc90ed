/*
 * Reading and writing a descriptor of any kind (terminal, pipe, socket, file) without blocking the
 * loop. The descriptor stays the caller's and keeps its flags, so a shell that shares it never
 * finds it non-blocking. Readers and writers go with their scope, or sooner by `destroy`, which
 * accepts NULL and may be called from their callbacks.
 */
#pragma once

#include "base/buffer.h"
#include "base/error.h"
#include "loop/scope.h"

struct fd_reader;

struct fd_reader_callbacks {
	/* At most 64 KiB, borrowed. */
	void (*data)(void *context, struct span bytes);
	/* Once, and last. `error` is NULL at the end of the input. May be NULL. */
	void (*ended)(void *context, const struct error *error);
};

NEVER_NULL struct fd_reader *fd_reader_create(struct scope *scope, int fd,
                                              const struct fd_reader_callbacks *callbacks,
                                              void *context);
void fd_reader_destroy(struct fd_reader *reader);
/* No callback runs while it is paused, and nothing is taken from a terminal, pipe or socket. */
void fd_reader_pause(struct fd_reader *reader);
void fd_reader_resume(struct fd_reader *reader);

struct fd_writer;

struct fd_writer_callbacks {
	/* The queue held something, and is now empty. May be NULL. */
	void (*drained)(void *context);
	/* Once; later writes are dropped. EPIPE is ERROR_CANCELLED. May be NULL. */
	void (*failed)(void *context, const struct error *error);
};

NEVER_NULL struct fd_writer *fd_writer_create(struct scope *scope, int fd,
                                              const struct fd_writer_callbacks *callbacks,
                                              void *context);
/* Drops what is queued: wait for fd_writer_queued to be 0 first. */
void fd_writer_destroy(struct fd_writer *writer);
/* Writes what it can at once and queues the rest. The caller bounds the queue. */
void fd_writer_write(struct fd_writer *writer, struct span bytes);
/* While this is not 0, `drained` or `failed` is still to come. */
size_t fd_writer_queued(const struct fd_writer *writer);
