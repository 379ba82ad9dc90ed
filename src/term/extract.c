#include "term/extract.h"

#include <limits.h>

#include "term/logical_line.h"
#include "term/storage/line_edit.h"

int position_compare(struct position left, struct position right)
{
	if (left.line != right.line)
		return left.line < right.line ? -1 : 1;
	return (left.col > right.col) - (left.col < right.col);
}

bool range_contains(struct range range, struct position position)
{
	return position_compare(range.start, position) <= 0 &&
	       position_compare(position, range.end) < 0;
}

static int64_t end_line(const struct terminal *terminal)
{
	return terminal_screen_line(terminal) + terminal_rows(terminal);
}

struct extraction {
	struct buffer *out;
	bool styles;
	struct style style;
	size_t blanks; /* held back until text follows them */
};

static void select_style(struct extraction *extraction, struct style style)
{
	style.link = 0;
	if (extraction->styles && !style_equals(&style, &extraction->style))
		style_append_sgr(extraction->out, &style);
	extraction->style = style;
}

static void release_blanks(struct extraction *extraction)
{
	if (extraction->blanks > 0)
		select_style(extraction, (struct style){0});
	for (; extraction->blanks > 0; extraction->blanks--)
		buffer_append_byte(extraction->out, ' ');
}

static void add_cells(struct extraction *extraction, const struct line *line, int from, int to)
{
	from = from < 0 ? 0 : from - (from < to && line_cell(line, from).width == 0);
	for (int col = from; col < to && col < line->length; col += line->cells[col].width) {
		char scratch[UTF8_MAX_LENGTH];
		const struct cell *cell = &line->cells[col];
		bool shows = cell->style.background != COLOR_DEFAULT || cell->style.underline ||
		             cell->style.attributes & (ATTRIBUTE_REVERSE | ATTRIBUTE_STRIKE);
		if (cell->glyph <= ' ' && !(extraction->styles && shows)) {
			extraction->blanks++;
			continue;
		}
		release_blanks(extraction);
		select_style(extraction, cell->style);
		buffer_append_span(extraction->out, line_cell_text(line, col, scratch));
	}
}

void extract_text(const struct terminal *terminal, struct range range, unsigned flags,
                  struct buffer *out)
{
	struct extraction extraction = {out, flags & EXTRACT_STYLES};
	bool rectangle = flags & EXTRACT_RECTANGLE;
	int left = range.start.col < range.end.col ? range.start.col : range.end.col;
	int right = range.start.col < range.end.col ? range.end.col : range.start.col;
	for (int64_t number = terminal_clamp_line(terminal, range.start.line);
	     number <= range.end.line && number < end_line(terminal); number++) {
		const struct line *line = terminal_line(terminal, number);
		int from = number == range.start.line ? range.start.col : 0;
		int to = number == range.end.line ? range.end.col : INT_MAX;
		add_cells(&extraction, line, rectangle ? left : from, rectangle ? right : to);
		bool joins =
			line->flags & LINE_WRAPPED && !rectangle && !(flags & EXTRACT_KEEP_WRAPS);
		if (number < range.end.line && !joins) {
			extraction.blanks = 0;
			select_style(&extraction, (struct style){0});
			buffer_append_byte(out, '\n');
		}
	}
	select_style(&extraction, (struct style){0});
}

struct range extract_paragraph(const struct terminal *terminal, int64_t line)
{
	struct range range = {{line, 0}, {line, terminal_cols(terminal)}};
	while (terminal_line_wraps(terminal, range.start.line - 1))
		range.start.line--;
	while (terminal_line_wraps(terminal, range.end.line))
		range.end.line++;
	return range;
}

enum word_class {
	CLASS_BLANK,
	CLASS_WORD,
	CLASS_SEPARATOR,
};

static enum word_class class_at(const struct logical_line *logical, size_t at)
{
	enum {
		FIRST_LINE_DRAWING = 0x2500,
		LAST_LINE_DRAWING = 0x259f
	};
	while (at > 0 && (logical->text.data[at] & 0xc0) == 0x80)
		at--;
	uint32_t character;
	utf8_decode(span_after(buffer_span(&logical->text), at), &character);
	if (character == ' ')
		return CLASS_BLANK;
	if (character < 0x80)
		return strchr("\"'`()[]{}<>|,;", (int)character) ? CLASS_SEPARATOR : CLASS_WORD;
	bool border = character >= FIRST_LINE_DRAWING && character <= LAST_LINE_DRAWING;
	return border ? CLASS_SEPARATOR : CLASS_WORD;
}

static struct range word_around(const struct logical_line *logical, size_t at)
{
	enum word_class class = class_at(logical, at);
	size_t start = at;
	size_t end = at + 1;
	while (class != CLASS_SEPARATOR && start > 0 && class_at(logical, start - 1) == class)
		start--;
	while (class != CLASS_SEPARATOR && end < logical->text.length &&
	       class_at(logical, end) == class)
		end++;
	return logical_line_range(logical, start, end);
}

struct range extract_word(const struct terminal *terminal, struct position position)
{
	struct range word = {position, {position.line, position.col + 1}};
	struct logical_line logical = {0};
	logical_line_read(&logical, terminal, position.line);
	for (size_t at = 0; at < logical.text.length; at++) {
		if (range_contains(logical_line_range(&logical, at, at + 1), position)) {
			word = word_around(&logical, at);
			break;
		}
	}
	logical_line_finish(&logical);
	return word;
}

/* The nearest line with any of `flags`, from `line` on by steps of `step`. */
static bool find_mark(const struct terminal *terminal, int64_t line, int step, unsigned flags,
                      int64_t *found)
{
	int64_t end = end_line(terminal);
	if (step > 0)
		line = terminal_clamp_line(terminal, line);
	else if (line >= end)
		line = end - 1;
	for (; line < end && terminal_clamp_line(terminal, line) == line; line += step) {
		if (terminal_line_flags(terminal, line) & flags) {
			*found = line;
			return true;
		}
	}
	return false;
}

bool extract_prompt(const struct terminal *terminal, int64_t line, bool backward, int64_t *found)
{
	int step = backward ? -1 : 1;
	return find_mark(terminal, line + step, step, LINE_PROMPT, found);
}

/* After a resize the end may lie some rows below the line that has the mark. */
static struct position output_end(const struct terminal *terminal, int64_t number)
{
	const struct line *line = terminal_line(terminal, number);
	int col = line->flags & LINE_OUTPUT_END ? line->output_end : 0;
	while (line->flags & LINE_WRAPPED && col > line->length) {
		col -= line->length;
		line = terminal_line(terminal, ++number);
	}
	return (struct position){number, col};
}

bool extract_command_output(const struct terminal *terminal, int64_t line, struct range *found)
{
	int64_t start;
	int64_t end;
	if (!find_mark(terminal, line, -1, LINE_OUTPUT, &start))
		return false;
	found->start = (struct position){start, 0};
	if (find_mark(terminal, start, 1, LINE_OUTPUT_END | LINE_PROMPT, &end)) {
		found->end = output_end(terminal, end);
	} else {
		end = terminal_screen_line(terminal) + terminal_cursor(terminal).row;
		found->end = (struct position){end > start ? end : start, terminal_cols(terminal)};
	}
	return true;
}
