#include "client/changes/store/file_change.h"

#include <stdlib.h>
#include <string.h>

#include "base/alloc.h"

void file_changes_finish(struct file_changes *list)
{
	for (size_t i = 0; i < list->count; i++) {
		free(list->items[i].path);
		free(list->items[i].old_path);
	}
	free(list->items);
	*list = (struct file_changes){0};
}

void file_changes_add(struct file_changes *list, const struct file_change *change)
{
	list->items = xgrow(list->items, &list->capacity, list->count + 1, sizeof(*change));
	struct file_change *copy = &list->items[list->count++];
	*copy = *change;
	copy->path = xstrdup(change->path);
	copy->old_path = xstrdup(change->old_path);
}

const char *file_change_kind_name(enum file_change_kind kind)
{
	static const char *const names[] = {
		[FILE_ADDED] = "added",
		[FILE_MODIFIED] = "modified",
		[FILE_DELETED] = "deleted",
		[FILE_RENAMED] = "renamed",
	};
	return names[kind];
}

bool object_id_equals(const struct object_id *left, const struct object_id *right)
{
	return strcmp(left->hex, right->hex) == 0;
}

struct object_id object_id_at(const char *text)
{
	struct object_id id = {0};
	size_t length = text ? strspn(text, "0123456789abcdef") : 0;
	if (length == 40 || length == 64)
		memcpy(id.hex, text, length);
	return id;
}
