#include "tui/widgets/completion.h"

#include <stdlib.h>
#include <sys/param.h>

enum {
	COLUMN_GAP = 2
};

void completion_finish(struct tab_completion *completion)
{
	free(completion->directory);
	strv_finish(&completion->names);
	*completion = (struct tab_completion){0};
}

char *completion_directory(const char *typed)
{
	const char *slash = strrchr(typed, '/');
	return xstrndup(typed, slash ? (size_t)(slash - typed) + 1 : 0);
}

static int compare_names(const void *left, const void *right)
{
	return strcmp(*(char *const *)left, *(char *const *)right);
}

/* In whole characters. */
static int shared_length(const char *left, const char *right)
{
	int length = 0;
	while (left[length] && left[length] == right[length])
		length++;
	while (length > 0 && (left[length] & 0xc0) == 0x80)
		length--;
	return length;
}

static void gather(struct tab_completion *completion, const struct strv *names, const char *start,
                   bool hidden_too)
{
	for (size_t i = 0; i < names->count; i++) {
		const char *name = names->items[i];
		if (span_starts_with(span_of(name), start) && (hidden_too || name[0] != '.'))
			strv_push(&completion->names, name);
	}
}

char *completion_start(struct tab_completion *completion, const char *typed,
                       const struct strv *names)
{
	completion_finish(completion);
	completion->directory = completion_directory(typed);
	const char *start = typed + strlen(completion->directory);
	gather(completion, names, start, false);
	if (completion->names.count == 0)
		gather(completion, names, start, true);
	size_t count = completion->names.count;
	if (count == 0)
		return NULL;
	char **sorted = completion->names.items;
	qsort(sorted, count, sizeof(*sorted), compare_names);
	char *text = xasprintf("%s%.*s", completion->directory,
	                       shared_length(sorted[0], sorted[count - 1]), sorted[0]);
	if (count == 1)
		completion_finish(completion);
	return text;
}

char *completion_turn(struct tab_completion *completion, bool forward)
{
	size_t count = completion->names.count;
	if (forward)
		completion->current = completion->current % count + 1;
	else
		completion->current = completion->current > 1 ? completion->current - 1 : count;
	return xasprintf("%s%s", completion->directory,
	                 completion->names.items[completion->current - 1]);
}

void completion_draw(const struct tab_completion *completion, struct area area,
                     const struct theme *theme)
{
	enum {
		MEASURED_NAMES = 200
	};
	const struct strv *names = &completion->names;
	if (names->count == 0 || area.cols == 0 || area.rows == 0)
		return;
	int width = 1;
	for (size_t i = 0; i < MIN(names->count, MEASURED_NAMES); i++)
		width = MAX(width, drawn_width(names->items[i]));
	int columns = MAX((area.cols + COLUMN_GAP) / (width + COLUMN_GAP), 1);
	width = (area.cols + COLUMN_GAP) / columns - COLUMN_GAP;
	size_t page = (size_t)columns * area.rows;
	size_t first = (MAX(completion->current, 1) - 1) / page * page;
	for (size_t i = first; i < MIN(first + page, names->count); i++) {
		int place = (int)(i - first);
		struct area cell = area_part(area, place % columns * (width + COLUMN_GAP),
		                             place / columns, width, 1);
		bool current = i + 1 == completion->current;
		area_text_fitted(cell, 0, 0, current ? theme->selected : theme->muted,
		                 names->items[i]);
	}
}
