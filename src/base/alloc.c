#include "base/alloc.h"

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
	/*
	 * Lists of this many bytes grow by a quarter, and others double. Every session has several,
	 * and their spare room lies in pages that were used before, so it takes memory.
	 */
	MIDDLING_FROM = 2 * 1024,
	MIDDLING_BELOW = 32 * 1024,
};

static void *or_abort(void *memory)
{
	if (!memory) {
		fputs("dunemux: out of memory\n", stderr);
		abort();
	}
	return memory;
}

void *xmalloc(size_t size)
{
	return or_abort(malloc(size ? size : 1));
}

void *xcalloc(size_t count, size_t size)
{
	return or_abort(calloc(count ? count : 1, size ? size : 1));
}

void *xreallocarray(void *items, size_t count, size_t size)
{
	size_t total;
	bool overflows = __builtin_mul_overflow(count, size, &total);
	return or_abort(overflows ? NULL : realloc(items, total ? total : 1));
}

void *xgrow(void *items, size_t *capacity, size_t needed, size_t size)
{
	if (items && needed <= *capacity)
		return items;
	bool is_middling = *capacity * size >= MIDDLING_FROM && *capacity * size < MIDDLING_BELOW;
	size_t grown = *capacity < 4 ? 8 : *capacity + (is_middling ? *capacity / 4 : *capacity);
	*capacity = needed > grown ? needed : grown;
	return xreallocarray(items, *capacity, size);
}

char *xstrdup(const char *text)
{
	return text ? or_abort(strdup(text)) : NULL;
}

char *xstrndup(const char *text, size_t length)
{
	return or_abort(strndup(length ? text : "", length));
}

char *xvasprintf(const char *format, va_list arguments)
{
	char *text = NULL;
	return or_abort(vasprintf(&text, format, arguments) < 0 ? NULL : text);
}

char *xasprintf(const char *format, ...)
{
	va_list arguments;
	va_start(arguments, format);
	char *text = xvasprintf(format, arguments);
	va_end(arguments);
	return text;
}

void xstrset(char **field, const char *text)
{
	char *copy = xstrdup(text);
	free(*field);
	*field = copy;
}
