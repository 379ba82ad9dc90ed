#include "term/logical_line.h"

#include <stdlib.h>
#include <utf8proc.h>

#include "term/storage/line_edit.h"

void passage_finish(struct passage *passage)
{
	buffer_finish(&passage->text);
	free(passage->bytes);
}

static size_t put_text(char *out, struct span text, bool lower_case)
{
	uint32_t first;
	size_t taken = utf8_decode(text, &first);
	size_t length = utf8_write(lower_case ? (uint32_t)utf8proc_tolower(first) : first, out);
	memcpy(out + length, text.data + taken, text.length - taken);
	return length + text.length - taken;
}

static void add_line(struct passage *passage, const struct line *line, int row)
{
	int length = line_text_length(line);
	size_t room = (size_t)length * (UTF8_MAX_LENGTH + GRAPHEME_MAX_LENGTH);
	char *text = buffer_reserve(&passage->text, room);
	passage->bytes = xgrow(passage->bytes, &passage->capacity, passage->text.length + room + 1,
	                       sizeof(*passage->bytes));
	struct passage_byte *bytes = passage->bytes + passage->text.length;
	size_t end = 0;
	for (int col = 0; col < length; col += line->cells[col].width) {
		char scratch[UTF8_MAX_LENGTH];
		const struct cell *cell = &line->cells[col];
		uint32_t glyph = cell->glyph;
		size_t start = end;
		if (glyph >= 0x80)
			end += put_text(text + end, line_cell_text(line, col, scratch),
			                passage->lower_case);
		else if (passage->lower_case && glyph >= 'A' && glyph <= 'Z')
			text[end++] = (char)(glyph - 'A' + 'a');
		else
			text[end++] = (char)(glyph ? glyph : ' ');
		while (start < end)
			bytes[start++] =
				(struct passage_byte){row, col, cell->width, cell->style.link};
	}
	buffer_commit(&passage->text, end);
}

static bool goes_on(const struct passage *passage, const struct terminal *terminal, int64_t line)
{
	return terminal_line_wraps(terminal, line) ||
	       (passage->continues && passage->continues(terminal, line));
}

void passage_read(struct passage *passage, const struct terminal *terminal, int64_t line)
{
	int reach = PASSAGE_REACH / terminal_cols(terminal) + 1;
	int64_t first = line;
	while (first > line - 2 * reach && goes_on(passage, terminal, first - 1))
		first--;
	passage->first_line = first;
	passage->cut_at_start = first == line - 2 * reach;
	passage->whole_from = passage->cut_at_start ? line - reach : first;

	buffer_truncate(&passage->text, 0);
	int64_t next = first;
	do {
		add_line(passage, terminal_line(terminal, next), (int)(next - first));
		passage->cut_at_end = goes_on(passage, terminal, next++);
	} while (passage->cut_at_end && next <= line + 2 * reach);
	passage->whole_to = passage->cut_at_end ? next - reach : next;
}

void passage_read_row(struct passage *passage, const struct terminal *terminal, int64_t line)
{
	passage->first_line = line;
	buffer_truncate(&passage->text, 0);
	add_line(passage, terminal_line(terminal, line), 0);
}

struct range passage_range(const struct passage *passage, size_t start, size_t end)
{
	struct passage_byte first = passage->bytes[start];
	struct passage_byte last = passage->bytes[end - 1];
	return (struct range){{passage->first_line + first.row, first.col},
	                      {passage->first_line + last.row, last.col + last.width}};
}

void passage_each(struct passage *passage, const struct terminal *terminal, int64_t first,
                  int count, passage_finder *find, void (*visit)(void *context, struct range range),
                  void *context)
{
	for (int64_t line = first; line < first + count; line = passage->whole_to) {
		passage_read(passage, terminal, line);
		for (size_t start = 0, end; find(context, passage, &start, &end); start = end) {
			struct range range = passage_range(passage, start, end);
			if (range.start.line >= passage->whole_to ||
			    range.start.line >= first + count)
				break;
			if (line == first ? range.end.line >= first : range.start.line >= line)
				visit(context, range);
		}
	}
}
