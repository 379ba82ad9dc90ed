#include "term/storage/packed_row.h"

#include <stdlib.h>

#include "term/storage/items.h"

void packed_row_finish(struct packed_row *packed)
{
	free(packed->bytes);
	*packed = (struct packed_row){0};
}

void packed_row_grow(struct packed_row *packed, size_t capacity)
{
	size_t grown = packed->capacity;
	packed->bytes = xgrow(packed->bytes, &grown, capacity, 1);
	packed->capacity = grown;
}

void packed_row_pad(struct packed_row *packed, int col)
{
	int count = col - packed->length;
	uint8_t *out = packed_row_reserve(packed, STYLE_MAX_SIZE + count);
	out = item_put_style(out, &packed->style, &(struct style){0});
	memset(out, 0, count);
	packed_row_commit(packed, out + count - 1, out + count, col);
}

struct span packed_row_last_text(const struct packed_row *packed, char scratch[UTF8_MAX_LENGTH])
{
	const uint8_t *item = packed->bytes + packed->last_item;
	if (item_is_cluster(*item))
		return item_cluster(item);
	if (*item < ITEM_CHARACTER)
		return (struct span){(const char *)item, 1};
	return (struct span){scratch, utf8_write(item_character(item), scratch)};
}

void packed_row_replace_last(struct packed_row *packed, struct span text, int width)
{
	packed_row_reserve(packed, CLUSTER_MAX_SIZE);
	uint8_t *item = packed->bytes + packed->last_item;
	int growth = width - item_width(*item);
	packed_row_commit(packed, item, item_put_cluster(item, text, width),
	                  packed->length + growth);
	packed->has_wide |= width == 2;
}
