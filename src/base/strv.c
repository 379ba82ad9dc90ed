#include "base/strv.h"

#include <stdlib.h>
#include <string.h>

#include "base/buffer.h"

void strv_finish(struct strv *list)
{
	for (size_t i = 0; i < list->count; i++)
		free(list->items[i]);
	free(list->items);
	*list = (struct strv){0};
}

static void adopt(struct strv *list, char *text)
{
	list->items = xgrow(list->items, &list->capacity, list->count + 2, sizeof(*list->items));
	list->items[list->count++] = text;
	list->items[list->count] = NULL;
}

void strv_push(struct strv *list, const char *text)
{
	adopt(list, xstrdup(text));
}

void strv_pushf(struct strv *list, const char *format, ...)
{
	va_list arguments;
	va_start(arguments, format);
	adopt(list, xvasprintf(format, arguments));
	va_end(arguments);
}

void strv_extend(struct strv *list, const char *const *items)
{
	for (; items && *items; items++)
		strv_push(list, *items);
}

bool strv_contains(const struct strv *list, const char *text)
{
	for (size_t i = 0; i < list->count; i++) {
		if (strcmp(list->items[i], text) == 0)
			return true;
	}
	return false;
}

const char *const *strv_items(const struct strv *list)
{
	static const char *const none[] = {NULL};
	return list->items ? (const char *const *)list->items : none;
}

char *strv_join(const struct strv *list, const char *separator)
{
	struct buffer joined = {0};
	for (size_t i = 0; i < list->count; i++) {
		if (i > 0)
			buffer_append_text(&joined, separator);
		buffer_append_text(&joined, list->items[i]);
	}
	return buffer_take(&joined);
}
