/* Runs of bytes: a borrowed span, and an owned buffer that also serves as a queue. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "base/alloc.h"

struct span {
	const char *data;
	size_t length;
};

struct span span_of(const char *text);
bool span_equals(struct span span, const char *text);
bool span_starts_with(struct span span, const char *prefix);
/* What follows the first `count` bytes; empty if there are no more. */
struct span span_after(struct span span, size_t count);
/* At most the first `count` bytes. */
struct span span_first(struct span span, size_t count);
/* Without ASCII white space at either end. */
struct span span_trim(struct span span);

/*
 * A zero-filled buffer is empty and ready. It grows as asked: the owner checks `length` against
 * its own bound before adding what came from outside. Once anything was added, a NUL follows the
 * last byte.
 */
struct buffer {
	char *data;
	size_t length;
	size_t capacity; /* from `data` on */
	size_t consumed; /* allocated before `data` */
};

/* Frees the memory and leaves the buffer empty and ready. */
void buffer_finish(struct buffer *buffer);
void buffer_append(struct buffer *buffer, const void *bytes, size_t length);
void buffer_append_span(struct buffer *buffer, struct span span);
void buffer_append_text(struct buffer *buffer, const char *text);
void buffer_append_byte(struct buffer *buffer, char byte);
void buffer_printf(struct buffer *buffer, const char *format, ...) PRINTF_LIKE(2, 3);

/* Room for `length` more bytes, to be filled in place and then committed. */
NEVER_NULL char *buffer_reserve(struct buffer *buffer, size_t length);
void buffer_commit(struct buffer *buffer, size_t length);

/* Drops bytes from the front, in constant time. */
void buffer_consume(struct buffer *buffer, size_t length);
/* Keeps the first `length` bytes, and the memory. */
void buffer_truncate(struct buffer *buffer, size_t length);

/* Borrowed until the next change. Neither is ever NULL. */
struct span buffer_span(const struct buffer *buffer);
NEVER_NULL const char *buffer_text(const struct buffer *buffer);
/* Hands the contents over as a string to free, and leaves the buffer empty. */
NEVER_NULL char *buffer_take(struct buffer *buffer);
