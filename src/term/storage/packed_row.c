#include "term/storage/packed_row.h"

#include <stdlib.h>

#include "base/width.h"
#include "term/parse/scan.h"
#include "term/storage/items.h"
#include "term/storage/record.h"

void draft_finish(struct draft *draft)
{
	free(draft->bytes);
	*draft = (struct draft){0};
}

/* Returns where to write up to `size` bytes. */
static inline uint8_t *reserve(struct draft *draft, size_t size)
{
	size_t needed = sizeof(struct record_header) + draft->size + size;
	if (needed > draft->capacity) {
		size_t capacity = draft->capacity;
		draft->bytes = xgrow(draft->bytes, &capacity, needed, 1);
		draft->capacity = capacity;
	}
	return draft->bytes + sizeof(struct record_header) + draft->size;
}

/* The same, in a style. */
static inline uint8_t *begin_items(struct draft *draft, size_t size, const struct style *style)
{
	uint8_t *out = reserve(draft, STYLE_MAX_SIZE + size);
	if (style_equals(style, &draft->style))
		return out;
	out = item_put_style(out, &draft->style, style);
	draft->style = *style;
	return out;
}

static void end_items(struct draft *draft, const uint8_t *last, const uint8_t *end, int cells)
{
	draft->last_item = last - draft->bytes;
	draft->size = end - draft->bytes - sizeof(struct record_header);
	draft->length += cells;
}

void draft_pad(struct draft *draft, int col)
{
	int count = col - draft->length;
	uint8_t *out = begin_items(draft, count, &(struct style){0});
	memset(out, 0, count);
	end_items(draft, out + count - 1, out + count, count);
}

void draft_add_ascii(struct draft *draft, struct span text, const struct style *style)
{
	uint8_t *out = begin_items(draft, text.length, style);
	end_items(draft, out + text.length - 1, out + text.length, (int)text.length);
	memcpy(out, text.data, text.length);
}

void draft_add_character(struct draft *draft, uint32_t codepoint, int width,
                         const struct style *style)
{
	uint8_t *out = begin_items(draft, CHARACTER_SIZE, style);
	end_items(draft, out, out + CHARACTER_SIZE, width);
	draft->has_wide |= width == 2;
	item_put_character(out, codepoint, width);
}

size_t draft_add_common(struct draft *draft, struct span bytes, int cols)
{
	enum {
		LONG_RUN = 16
	};
	int room = cols - draft->length;
	uint8_t *out = reserve(draft, (size_t)room * CHARACTER_SIZE);
	uint8_t *last = draft->bytes + draft->last_item;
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
	end_items(draft, last, out, cols - room - draft->length);
	draft->has_wide |= widths >= 2;
	return done;
}

struct span draft_last_text(const struct draft *draft, char scratch[UTF8_MAX_LENGTH])
{
	const uint8_t *item = draft->bytes + draft->last_item;
	if (item_is_cluster(*item))
		return item_cluster(item);
	if (*item < ITEM_CHARACTER)
		return (struct span){(const char *)item, 1};
	return (struct span){scratch, utf8_write(item_character(item), scratch)};
}

void draft_replace_last(struct draft *draft, struct span text, int width)
{
	reserve(draft, CLUSTER_MAX_SIZE);
	uint8_t *item = draft->bytes + draft->last_item;
	int growth = width - item_width(*item);
	end_items(draft, item, item_put_cluster(item, text, width), growth);
	draft->has_wide |= width == 2;
}

const uint8_t *draft_record(struct draft *draft, const struct line *line)
{
	struct record_header header = {
		.size = sizeof(header) + draft->size,
		.has_wide = draft->has_wide,
		.flags = line->flags,
		.text_length = draft->length,
		.output_end = line->output_end,
	};
	return memcpy(draft->bytes, &header, sizeof(header));
}
