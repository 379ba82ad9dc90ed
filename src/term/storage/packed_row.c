#include "term/storage/packed_row.h"

#include <stdlib.h>

#include "base/width.h"
#include "term/parse/scan.h"
#include "term/storage/items.h"
#include "term/storage/record.h"

void packed_row_finish(struct packed_row *packed)
{
	free(packed->bytes);
	*packed = (struct packed_row){0};
}

/* Returns where to write up to `size` bytes. */
static inline uint8_t *reserve(struct packed_row *packed, size_t size)
{
	size_t needed = sizeof(struct record_header) + packed->size + size;
	if (needed > packed->capacity) {
		size_t capacity = packed->capacity;
		packed->bytes = xgrow(packed->bytes, &capacity, needed, 1);
		packed->capacity = capacity;
	}
	return packed->bytes + sizeof(struct record_header) + packed->size;
}

/* The same, in a style. */
static inline uint8_t *begin_items(struct packed_row *packed, size_t size,
                                   const struct style *style)
{
	uint8_t *out = reserve(packed, STYLE_MAX_SIZE + size);
	if (style_equals(style, &packed->style))
		return out;
	out = item_put_style(out, &packed->style, style);
	packed->style = *style;
	return out;
}

static void end_items(struct packed_row *packed, const uint8_t *last, const uint8_t *end, int cells)
{
	packed->last_item = last - packed->bytes;
	packed->size = end - packed->bytes - sizeof(struct record_header);
	packed->length += cells;
}

void packed_row_pad(struct packed_row *packed, int col)
{
	int count = col - packed->length;
	uint8_t *out = begin_items(packed, count, &(struct style){0});
	memset(out, 0, count);
	end_items(packed, out + count - 1, out + count, count);
}

void packed_row_add_ascii(struct packed_row *packed, struct span text, const struct style *style)
{
	uint8_t *out = begin_items(packed, text.length, style);
	end_items(packed, out + text.length - 1, out + text.length, (int)text.length);
	memcpy(out, text.data, text.length);
}

void packed_row_add_character(struct packed_row *packed, uint32_t codepoint, int width,
                              const struct style *style)
{
	uint8_t *out = begin_items(packed, CHARACTER_SIZE, style);
	end_items(packed, out, out + CHARACTER_SIZE, width);
	packed->has_wide |= width == 2;
	item_put_character(out, codepoint, width);
}

size_t packed_row_add_common(struct packed_row *packed, struct span bytes, int cols)
{
	enum {
		LONG_RUN = 16
	};
	int room = cols - packed->length;
	uint8_t *out = reserve(packed, (size_t)room * CHARACTER_SIZE);
	uint8_t *last = packed->bytes + packed->last_item;
	size_t done = 0;
	int widths = 0;
	for (int run = 0; room > 0 && done < bytes.length && run < LONG_RUN;) {
		uint8_t byte = bytes.data[done];
		if (byte >= ' ' && byte < 0x7f) {
			last = out;
			*out++ = byte;
			done++;
			room--;
			run++;
			continue;
		}
		uint32_t codepoint;
		size_t length = scan_character(
			(struct span){bytes.data + done, bytes.length - done}, &codepoint);
		int width = length > 0 ? codepoint_common_width(codepoint) : 0;
		if (width == 0 || width > room)
			break;
		last = out;
		out = item_put_character(out, codepoint, width);
		done += length;
		room -= width;
		widths |= width;
		run = 0;
	}
	end_items(packed, last, out, cols - room - packed->length);
	packed->has_wide |= widths >= 2;
	return done;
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
	reserve(packed, CLUSTER_MAX_SIZE);
	uint8_t *item = packed->bytes + packed->last_item;
	int growth = width - item_width(*item);
	end_items(packed, item, item_put_cluster(item, text, width), growth);
	packed->has_wide |= width == 2;
}

const uint8_t *packed_row_record(struct packed_row *packed, const struct line *line)
{
	struct record_header header = {
		.size = sizeof(header) + packed->size,
		.has_wide = packed->has_wide,
		.flags = line->flags,
		.text_length = packed->length,
		.output_end = line->output_end,
	};
	return memcpy(packed->bytes, &header, sizeof(header));
}
