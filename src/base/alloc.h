/*
 * Allocation that cannot fail. Every buffer in the project has a bound, so running out of memory
 * is the machine's fault and not the input's: these print one line and abort.
 */
#pragma once

#include <stdarg.h>
#include <stddef.h>

#define PRINTF_LIKE(format_at, arguments_at) \
	__attribute__((format(printf, format_at, arguments_at)))
#define NEVER_NULL __attribute__((returns_nonnull))

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define CONTAINER_OF(pointer, type, member) ((type *)((char *)(pointer)-offsetof(type, member)))

NEVER_NULL void *xmalloc(size_t size);
NEVER_NULL void *xcalloc(size_t count, size_t size);
NEVER_NULL void *xreallocarray(void *items, size_t count, size_t size);

/* Returns `items`, moved if need be, with room for at least `needed` of them. */
NEVER_NULL void *xgrow(void *items, size_t *capacity, size_t needed, size_t size);

/* NULL gives NULL, so that optional fields copy without a test. */
char *xstrdup(const char *text);
NEVER_NULL char *xstrndup(const char *text, size_t length);
NEVER_NULL char *xasprintf(const char *format, ...) PRINTF_LIKE(1, 2);
NEVER_NULL char *xvasprintf(const char *format, va_list arguments) PRINTF_LIKE(1, 0);

/* Frees `*field` and puts a copy of `text` there. `text` may be NULL, or `*field` itself. */
void xstrset(char **field, const char *text);
