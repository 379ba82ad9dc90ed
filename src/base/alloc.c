#include "base/alloc.h"

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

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
	size_t doubled = *capacity < 4 ? 8 : *capacity * 2;
	*capacity = needed > doubled ? needed : doubled;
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
