#include "base/buffer.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct span span_of(const char *text)
{
	return (struct span){text, strlen(text)};
}

bool span_equals(struct span span, const char *text)
{
	return span.length == strlen(text) && span_starts_with(span, text);
}

bool span_starts_with(struct span span, const char *prefix)
{
	size_t length = strlen(prefix);
	return length == 0 || (span.length >= length && memcmp(span.data, prefix, length) == 0);
}

struct span span_after(struct span span, size_t count)
{
	if (span.length == 0)
		return span;
	if (count > span.length)
		count = span.length;
	return (struct span){span.data + count, span.length - count};
}

struct span span_first(struct span span, size_t count)
{
	return (struct span){span.data, count < span.length ? count : span.length};
}

static bool is_space(char byte)
{
	return byte == ' ' || (byte >= '\t' && byte <= '\r');
}

struct span span_trim(struct span span)
{
	while (span.length > 0 && is_space(span.data[0]))
		span = span_after(span, 1);
	while (span.length > 0 && is_space(span.data[span.length - 1]))
		span.length--;
	return span;
}

void buffer_finish(struct buffer *buffer)
{
	if (buffer->data)
		free(buffer->data - buffer->consumed);
	*buffer = (struct buffer){0};
}

static void move_to_start(struct buffer *buffer)
{
	if (!buffer->data || buffer->consumed == 0)
		return;
	char *start = buffer->data - buffer->consumed;
	memmove(start, buffer->data, buffer->length + 1);
	buffer->data = start;
	buffer->capacity += buffer->consumed;
	buffer->consumed = 0;
}

char *buffer_reserve(struct buffer *buffer, size_t length)
{
	size_t needed = buffer->length + length + 1;
	if (buffer->data && needed <= buffer->capacity)
		return buffer->data + buffer->length;

	/* A move must win back half as much as it copies, or a full queue would copy per byte. */
	bool moving_pays = buffer->consumed >= buffer->length / 2;
	move_to_start(buffer);
	if (!moving_pays && needed <= buffer->capacity)
		needed = buffer->capacity + 1;
	buffer->data = xgrow(buffer->data, &buffer->capacity, needed, 1);
	buffer->data[buffer->length] = '\0';
	return buffer->data + buffer->length;
}

void buffer_commit(struct buffer *buffer, size_t length)
{
	buffer->length += length;
	buffer->data[buffer->length] = '\0';
}

void buffer_append(struct buffer *buffer, const void *bytes, size_t length)
{
	if (length == 0)
		return;
	memcpy(buffer_reserve(buffer, length), bytes, length);
	buffer_commit(buffer, length);
}

void buffer_append_span(struct buffer *buffer, struct span span)
{
	buffer_append(buffer, span.data, span.length);
}

void buffer_append_text(struct buffer *buffer, const char *text)
{
	buffer_append(buffer, text, strlen(text));
}

void buffer_append_byte(struct buffer *buffer, char byte)
{
	*buffer_reserve(buffer, 1) = byte;
	buffer_commit(buffer, 1);
}

void buffer_printf(struct buffer *buffer, const char *format, ...)
{
	for (size_t room = 64;;) {
		va_list arguments;
		va_start(arguments, format);
		int length = vsnprintf(buffer_reserve(buffer, room), room + 1, format, arguments);
		va_end(arguments);
		if (length < 0 || (size_t)length <= room) {
			buffer_commit(buffer, length < 0 ? 0 : (size_t)length);
			return;
		}
		room = (size_t)length;
	}
}

void buffer_consume(struct buffer *buffer, size_t length)
{
	if (length >= buffer->length) {
		buffer_truncate(buffer, 0);
		move_to_start(buffer);
		return;
	}
	buffer->data += length;
	buffer->length -= length;
	buffer->capacity -= length;
	buffer->consumed += length;
}

void buffer_truncate(struct buffer *buffer, size_t length)
{
	if (length >= buffer->length)
		return;
	buffer->length = length;
	buffer->data[length] = '\0';
}

struct span buffer_span(const struct buffer *buffer)
{
	return (struct span){buffer_text(buffer), buffer->length};
}

const char *buffer_text(const struct buffer *buffer)
{
	return buffer->data ? buffer->data : "";
}

char *buffer_take(struct buffer *buffer)
{
	buffer_reserve(buffer, 0);
	move_to_start(buffer);
	char *text = buffer->data;
	*buffer = (struct buffer){0};
	return text;
}
