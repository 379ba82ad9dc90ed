#include "term/storage/record.h"

#include "term/model/tile.h"
#include "term/storage/items.h"
#include "term/storage/line_edit.h"

size_t record_max_size(const struct line *line)
{
	size_t glyph = line->clusters.length > 0 ? CLUSTER_MAX_SIZE : CHARACTER_SIZE;
	return sizeof(struct record_header) + line->length * (STYLE_MAX_SIZE + glyph);
}

static uint8_t *pack_glyph(uint8_t *out, const struct line *line, int col)
{
	char scratch[UTF8_MAX_LENGTH];
	const struct cell *cell = &line->cells[col];
	if (cell->glyph < GLYPH_CLUSTER)
		return item_put_character(out, cell->glyph, cell->width);
	return item_put_cluster(out, line_cell_text(line, col, scratch), cell->width);
}

/* Without the empty cells in the default style that may end it. */
static int visible_length(const struct line *line, int text_length)
{
	int length = line->length;
	while (length > text_length && line->cells[length - 1].style.background == COLOR_DEFAULT &&
	       !cell_is_tile(&line->cells[length - 1]))
		length--;
	return length;
}

struct record_header record_pack(const struct line *line, uint8_t *record)
{
	int text_length = line_text_length(line);
	int length = visible_length(line, text_length);
	const struct cell *cells = line->cells;
	uint8_t *out = record + sizeof(struct record_header);
	struct style style = {0};
	bool has_wide = false;
	for (int col = 0; col < length; col++) {
		out = item_put_style(out, &style, &cells[col].style);
		if (cells[col].glyph < ITEM_CHARACTER) {
			*out++ = cells[col].glyph;
			continue;
		}
		out = pack_glyph(out, line, col);
		has_wide |= cells[col].width == 2;
		col += cells[col].width - 1;
	}
	struct record_header header = {
		.size = out - record,
		.has_wide = has_wide,
		.flags = line->flags,
		.text_length = text_length,
		.output_end = line->output_end,
	};
	memcpy(record, &header, sizeof(header));
	return header;
}

static uint32_t unpack_glyph(const uint8_t *item, struct line *line)
{
	return item_is_cluster(*item) ? line_add_cluster(line, item_cluster(item))
	                              : item_character(item);
}

void record_unpack(const uint8_t *record, int skip, int count, struct line *line)
{
	if (count <= 0)
		return;
	const uint8_t *in = record + sizeof(struct record_header);
	const uint8_t *end = record + record_header(record).size;
	int start = line->length;
	/* One cell more, for a wide character on a screen of one column. */
	struct cell *cells = line_open(line, start, count + 1);
	struct style style = {0};
	int col = -skip;
	line->length = start;
	while (in < end && col < count) {
		if (item_is_style(*in))
			in = item_read_style(in, &style);
		int width = item_width(*in);
		if (col >= 0) {
			cells[col] = (struct cell){unpack_glyph(in, line), width, style};
			if (width == 2)
				cells[col + 1] = (struct cell){.style = style};
			line->length += width;
		}
		in += item_size(in);
		col += width;
	}
}

struct record_cutter record_cutter(const uint8_t *record)
{
	return (struct record_cutter){.next = record + sizeof(struct record_header)};
}

bool record_splits_wide(struct record_cutter *cutter, int col)
{
	while (cutter->col < col) {
		struct style ignored;
		if (item_is_style(*cutter->next))
			cutter->next = item_read_style(cutter->next, &ignored);
		cutter->col += item_width(*cutter->next);
		cutter->next += item_size(cutter->next);
	}
	return cutter->col > col;
}
