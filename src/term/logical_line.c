#include "term/logical_line.h"

#include <stdlib.h>
#include <utf8proc.h>

#include "term/storage/line_edit.h"

void logical_line_finish(struct logical_line *logical)
{
	buffer_finish(&logical->text);
	free(logical->bytes);
}

static size_t put_text(char *out, struct span text, bool lower_case)
{
	uint32_t first;
	size_t taken = utf8_decode(text, &first);
	size_t length = utf8_write(lower_case ? (uint32_t)utf8proc_tolower(first) : first, out);
	memcpy(out + length, text.data + taken, text.length - taken);
	return length + text.length - taken;
}

static void add_line(struct logical_line *logical, const struct line *line, int row, int first,
                     int length)
{
	size_t room = (size_t)length * (UTF8_MAX_LENGTH + GRAPHEME_MAX_LENGTH);
	char *text = buffer_reserve(&logical->text, room);
	logical->bytes = xgrow(logical->bytes, &logical->capacity, logical->text.length + room + 1,
	                       sizeof(*logical->bytes));
	struct logical_line_byte *bytes = logical->bytes + logical->text.length;
	size_t end = 0;
	for (int col = first; col < length; col += line->cells[col].width) {
		char scratch[UTF8_MAX_LENGTH];
		const struct cell *cell = &line->cells[col];
		uint32_t glyph = cell->glyph;
		size_t start = end;
		if (glyph >= 0x80)
			end += put_text(text + end, line_cell_text(line, col, scratch),
			                logical->lower_case);
		else if (logical->lower_case && glyph >= 'A' && glyph <= 'Z')
			text[end++] = (char)(glyph - 'A' + 'a');
		else
			text[end++] = (char)(glyph ? glyph : ' ');
		while (start < end)
			bytes[start++] =
				(struct logical_line_byte){row, col, cell->width, cell->style.link};
	}
	buffer_commit(&logical->text, end);
}

static bool goes_on(const struct logical_line *logical, const struct terminal *terminal,
                    int64_t line)
{
	return terminal_line_wraps(terminal, line) ||
	       (logical->continues && logical->continues(terminal, line));
}

void logical_line_read(struct logical_line *logical, const struct terminal *terminal, int64_t line)
{
	int reach = LOGICAL_LINE_REACH / terminal_cols(terminal) + 1;
	int64_t first = line;
	while (first > line - 2 * reach && goes_on(logical, terminal, first - 1))
		first--;
	logical->first_line = first;
	logical->cut_at_start = first == line - 2 * reach;
	logical->whole_from = logical->cut_at_start ? line - reach : first;

	buffer_truncate(&logical->text, 0);
	int64_t next = first;
	do {
		/* Blanks beside a break that the program made are layout, and not text. */
		bool indented = next > first && !terminal_line_wraps(terminal, next - 1);
		logical->cut_at_end = goes_on(logical, terminal, next);
		bool padded = logical->cut_at_end && !terminal_line_wraps(terminal, next);
		const struct line *row = terminal_line(terminal, next);
		add_line(logical, row, (int)(next++ - first), indented ? line_indent(row) : 0,
		         padded ? line_visible_length(row) : line_text_length(row));
	} while (logical->cut_at_end && next <= line + 2 * reach);
	logical->whole_to = logical->cut_at_end ? next - reach : next;
}

void logical_line_read_row(struct logical_line *logical, const struct terminal *terminal,
                           int64_t line)
{
	logical->first_line = line;
	buffer_truncate(&logical->text, 0);
	const struct line *row = terminal_line(terminal, line);
	add_line(logical, row, 0, 0, line_text_length(row));
}

struct range logical_line_range(const struct logical_line *logical, size_t start, size_t end)
{
	struct logical_line_byte first = logical->bytes[start];
	struct logical_line_byte last = logical->bytes[end - 1];
	return (struct range){{logical->first_line + first.row, first.col},
	                      {logical->first_line + last.row, last.col + last.width}};
}

void logical_line_each(struct logical_line *logical, const struct terminal *terminal, int64_t first,
                       int count, logical_line_finder *find,
                       void (*visit)(void *context, struct range range), void *context)
{
	for (int64_t line = first; line < first + count; line = logical->whole_to) {
		logical_line_read(logical, terminal, line);
		for (size_t start = 0, end; find(context, logical, &start, &end); start = end) {
			struct range range = logical_line_range(logical, start, end);
			if (range.start.line >= logical->whole_to ||
			    range.start.line >= first + count)
				break;
			if (line == first ? range.end.line >= first : range.start.line >= line)
				visit(context, range);
		}
	}
}
