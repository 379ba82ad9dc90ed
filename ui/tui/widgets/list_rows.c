#include "tui/widgets/list_rows.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "tui/widgets/fuzzy.h"

void list_rows_finish(struct list_rows *rows)
{
	free(rows->rows);
}

void list_rows_reset(struct list_rows *rows, size_t count)
{
	rows->rows = xgrow(rows->rows, &rows->capacity, count + 1, sizeof(*rows->rows));
	rows->count = count;
	for (size_t item = 0; item < count; item++)
		rows->rows[item].item = item;
}

static int best_first(const void *left, const void *right)
{
	const struct shown_item *a = left;
	const struct shown_item *b = right;
	if (a->score != b->score)
		return b->score - a->score;
	return a->item < b->item ? -1 : 1;
}

static int score_of(const struct list_source *source, void *context, size_t item, const char *label,
                    const char *filter)
{
	int score = fuzzy_score(filter, label);
	const char *synonyms = *filter && source->synonyms ? source->synonyms(context, item) : NULL;
	if (synonyms && strstr(synonyms, filter))
		score = MAX(score, fuzzy_score(filter, synonyms) * 3 / 4);
	return score;
}

void list_rows_narrow(struct list_rows *rows, const struct list_source *source, void *context,
                      const char *filter)
{
	size_t kept = 0;
	size_t heading = LIST_NO_ITEM;
	for (size_t row = 0; row < rows->count; row++) {
		size_t item = rows->rows[row].item;
		const char *label = source->label(context, item);
		int score = label ? score_of(source, context, item, label, filter) : 0;
		if (!label && *filter) {
			heading = source->picker ? LIST_NO_ITEM : item;
		} else if (!label || score > 0) {
			if (heading != LIST_NO_ITEM)
				rows->rows[kept++] = (struct shown_item){.item = heading};
			heading = LIST_NO_ITEM;
			rows->rows[kept++] = (struct shown_item){item, score};
		}
	}
	rows->count = kept;
	if (source->picker && *filter && kept > 1)
		qsort(rows->rows, kept, sizeof(*rows->rows), best_first);
}

size_t list_rows_find(const struct list_rows *rows, size_t item)
{
	if (item < rows->count && rows->rows[item].item == item)
		return item;
	for (size_t row = 0; row < rows->count; row++) {
		if (rows->rows[row].item == item)
			return row;
	}
	return LIST_NO_ITEM;
}

static size_t skip_headings(const struct list_rows *rows, size_t row, bool forward)
{
	while (row < rows->count && rows->rows[row].score == 0)
		row = forward ? row + 1 : row - 1;
	return row < rows->count ? row : LIST_NO_ITEM;
}

size_t list_rows_selectable(const struct list_rows *rows, size_t row, bool forward)
{
	row = MIN(row, rows->count - 1);
	size_t found = skip_headings(rows, row, forward);
	return found != LIST_NO_ITEM ? found : skip_headings(rows, row, !forward);
}
