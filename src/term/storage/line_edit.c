#include "term/storage/line_edit.h"

#include <stdlib.h>

#include "base/width.h"

enum {
	CAPACITY_STEP = 32
};

void line_finish(struct line *line)
{
	free(line->cells);
	buffer_finish(&line->clusters);
	*line = (struct line){0};
}

static void reserve(struct line *line, int length)
{
	if (length <= line->capacity)
		return;
	line->capacity = (length + CAPACITY_STEP - 1) / CAPACITY_STEP * CAPACITY_STEP;
	line->cells = xreallocarray(line->cells, line->capacity, sizeof(*line->cells));
}

static void fill(struct cell *cells, int count, uint32_t background)
{
	for (int i = 0; i < count; i++)
		cells[i] = cell_erased(background);
}

/* Erases a wide character that lies across the left edge of `col`. */
static void cut_at(struct line *line, int col)
{
	if (col < line->length && line->cells[col].width == 0)
		fill(&line->cells[col - 1], 2, line->cells[col].style.background);
}

/*
 * U+FE0F makes a sign such as ⚠ two cells wide. A program that counts it as one, as vim does,
 * writes its next character on the second cell. The plain sign then stays, in one cell.
 */
static void narrow_emoji_before(struct line *line, int col)
{
	char scratch[UTF8_MAX_LENGTH];
	struct cell *cell = &line->cells[col - 1];
	struct span text = line_cell_text(line, col - 1, scratch);
	uint32_t sign;
	if (!span_equals(span_after(text, utf8_decode(text, &sign)), "\ufe0f") ||
	    grapheme_start(sign).width != 1)
		return;
	*cell = (struct cell){sign, 1, cell->style};
	cell[1] = cell_erased(cell->style.background);
}

struct cell *line_open(struct line *line, int col, int count)
{
	int end = col + count;
	if (col < line->length && line->cells[col].width == 0)
		narrow_emoji_before(line, col);
	cut_at(line, col);
	cut_at(line, end);
	if (end > line->length) {
		reserve(line, end);
		fill(&line->cells[line->length], col - line->length, COLOR_DEFAULT);
		line->length = end;
	}
	return &line->cells[col];
}

void line_put(struct line *line, int col, struct cell cell)
{
	struct cell *cells = line_open(line, col, cell.width);
	cells[0] = cell;
	if (cell.width == 2)
		cells[1] = (struct cell){.style = cell.style};
}

void line_put_ascii(struct line *line, int col, struct span text, const struct style *style)
{
	struct cell *cells = line_open(line, col, (int)text.length);
	struct style copy = *style;
	for (size_t i = 0; i < text.length; i++)
		cells[i] = (struct cell){(uint8_t)text.data[i], 1, copy};
}

static uint32_t append_cluster(struct buffer *clusters, struct span text)
{
	uint32_t glyph = GLYPH_CLUSTER + clusters->length;
	char *entry = buffer_reserve(clusters, text.length + 1);
	entry[0] = (char)text.length;
	memcpy(entry + 1, text.data, text.length);
	buffer_commit(clusters, text.length + 1);
	return glyph;
}

static void drop_unused_clusters(struct line *line)
{
	struct buffer kept = {0};
	for (int col = 0; col < line->length; col++) {
		char scratch[UTF8_MAX_LENGTH];
		struct cell *cell = &line->cells[col];
		if (cell->glyph >= GLYPH_CLUSTER)
			cell->glyph = append_cluster(&kept, line_cell_text(line, col, scratch));
	}
	buffer_finish(&line->clusters);
	line->clusters = kept;
}

uint32_t line_add_cluster(struct line *line, struct span text)
{
	size_t most_in_use = (size_t)line->capacity * (GRAPHEME_MAX_LENGTH + 1);
	if (line->clusters.length > 2 * most_in_use)
		drop_unused_clusters(line);
	return append_cluster(&line->clusters, text);
}

void line_set_length(struct line *line, int length)
{
	if (length > line->length) {
		line_erase(line, line->length, length, COLOR_DEFAULT);
		return;
	}
	cut_at(line, length);
	line->length = length;
}

void line_erase(struct line *line, int from, int to, uint32_t background)
{
	if (from < to)
		fill(line_open(line, from, to - from), to - from, background);
}

void line_shift(struct line *line, int from, int to, int count, uint32_t background)
{
	int distance = abs(count);
	int moved = to - from - distance;
	cut_at(line, from);
	if (moved <= 0) {
		line_erase(line, from, to, background);
		return;
	}
	if (line->length < to)
		line_set_length(line, to);
	cut_at(line, to);
	cut_at(line, count > 0 ? from + distance : from + moved);
	struct cell *cells = &line->cells[from];
	if (count > 0) {
		memmove(cells, cells + distance, moved * sizeof(*cells));
		fill(cells + moved, distance, background);
	} else {
		memmove(cells + distance, cells, moved * sizeof(*cells));
		fill(cells, distance, background);
	}
}

void line_copy(struct line *line, const struct line *source, int from, int to)
{
	for (int col = from; col < to;) {
		char scratch[UTF8_MAX_LENGTH];
		struct cell cell = line_cell(source, col);
		if (cell.width == 0 || col + cell.width > to)
			cell = cell_erased(cell.style.background);
		else if (cell.glyph >= GLYPH_CLUSTER)
			cell.glyph = line_add_cluster(line, line_cell_text(source, col, scratch));
		line_put(line, col, cell);
		col += cell.width;
	}
}

static bool is_blank(struct cell cell)
{
	return cell.width == 1 && (cell.glyph == 0 || cell.glyph == ' ');
}

int line_visible_length(const struct line *line)
{
	int length = line->length;
	while (length > 0 && is_blank(line->cells[length - 1]))
		length--;
	return length;
}

int line_indent(const struct line *line)
{
	int length = line_visible_length(line), indent = 0;
	while (indent < length && is_blank(line->cells[indent]))
		indent++;
	return indent;
}

int line_text_length(const struct line *line)
{
	int length = line->length;
	if (line->flags & LINE_WRAPPED)
		return length;
	while (length > 0 && line->cells[length - 1].glyph == 0 &&
	       line->cells[length - 1].width == 1)
		length--;
	return length;
}
