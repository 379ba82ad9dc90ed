/* An owned list of strings that can be passed as an argv or an environment. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "base/alloc.h"

/* Zero-filled is empty. Once anything was added, a NULL follows the last item. */
struct strv {
	char **items;
	size_t count;
	size_t capacity;
};

void strv_finish(struct strv *list);
void strv_push(struct strv *list, const char *text);
void strv_pushf(struct strv *list, const char *format, ...) PRINTF_LIKE(2, 3);
/* Adds copies of a NULL-terminated array, which may itself be NULL. */
void strv_extend(struct strv *list, const char *const *items);
bool strv_contains(const struct strv *list, const char *text);
/* Borrowed and NULL-terminated, also when the list is empty. */
NEVER_NULL const char *const *strv_items(const struct strv *list);
/* The caller frees the result. */
NEVER_NULL char *strv_join(const struct strv *list, const char *separator);
