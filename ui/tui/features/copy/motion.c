#include "tui/features/copy/motion.h"

#include <ctype.h>
#include <sys/param.h>

enum character_class {
	CLASS_BLANK,
	CLASS_WORD,
	CLASS_PUNCTUATION,
};

static bool wraps(const struct frozen_view *view, int64_t line)
{
	return terminal_line(view->terminal, line)->flags & LINE_WRAPPED;
}

static struct cell cell_at(const struct frozen_view *view, struct position at)
{
	return line_cell(terminal_line(view->terminal, at.line), at.col);
}

static enum character_class class_at(const struct frozen_view *view, struct position at, bool big)
{
	uint32_t glyph = cell_at(view, at).glyph;
	if (glyph <= ' ')
		return CLASS_BLANK;
	return big || glyph >= 0x80 || glyph == '_' || isalnum((int)glyph) ? CLASS_WORD
	                                                                   : CLASS_PUNCTUATION;
}

/* A line that does not wrap ends in one blank, which stands for its line break. */
static int last_col(const struct frozen_view *view, int64_t line)
{
	if (!wraps(view, line))
		return frozen_text_end(view, line);
	const struct line *text = terminal_line(view->terminal, line);
	/* A wide character that did not fit leaves a cell that is no part of the text. */
	bool padded = text->length > 1 && text->cells[text->length - 1].width == 1 &&
	              text->cells[text->length - 1].glyph == 0;
	return MAX(text->length - 1 - padded, 0);
}

/* To the next or the previous character. False at either end of the text. */
static bool step(const struct frozen_view *view, struct position *at, bool backward)
{
	struct position next = *at;
	do {
		if (backward && next.col > 0) {
			next.col--;
		} else if (backward && frozen_has_line_above(view, next.line)) {
			next.line--;
			next.col = last_col(view, next.line);
		} else if (!backward && next.col < last_col(view, next.line)) {
			next.col++;
		} else if (!backward && next.line < frozen_last_line(view)) {
			next = (struct position){next.line + 1, 0};
		} else {
			return false;
		}
	} while (cell_at(view, next).width == 0);
	*at = next;
	return true;
}

struct position motion_next_word(const struct frozen_view *view, bool big)
{
	struct position at = view->cursor;
	enum character_class passed = class_at(view, at, big);
	while (step(view, &at, false)) {
		enum character_class class = class_at(view, at, big);
		if (class != CLASS_BLANK && class != passed)
			return at;
		passed = class;
	}
	return view->cursor;
}

/* To the far edge of the next word in that direction. */
static struct position word_edge(const struct frozen_view *view, bool big, bool backward)
{
	struct position at = view->cursor;
	enum character_class class = CLASS_BLANK;
	while (class == CLASS_BLANK) {
		if (!step(view, &at, backward))
			return view->cursor;
		class = class_at(view, at, big);
	}
	for (struct position next = at;
	     step(view, &next, backward) && class_at(view, next, big) == class;)
		at = next;
	return at;
}

struct position motion_previous_word(const struct frozen_view *view, bool big)
{
	return word_edge(view, big, true);
}

struct position motion_word_end(const struct frozen_view *view, bool big)
{
	return word_edge(view, big, false);
}

struct position motion_sideways(const struct frozen_view *view, bool backward)
{
	struct position at = view->cursor;
	at.col += backward ? -1 : cell_at(view, at).width;
	if (at.col < 0 && frozen_has_line_above(view, at.line) && wraps(view, at.line - 1))
		return (struct position){at.line - 1, last_col(view, at.line - 1)};
	if (at.col >= terminal_cols(view->terminal) && wraps(view, at.line))
		return (struct position){at.line + 1, 0};
	return at;
}

struct position motion_line_start(const struct frozen_view *view, bool skip_blanks)
{
	struct position at = {extract_paragraph(view->terminal, view->cursor.line).start.line, 0};
	int end = skip_blanks ? frozen_text_end(view, at.line) : 0;
	while (at.col < end && class_at(view, at, true) == CLASS_BLANK)
		at.col++;
	return at;
}

struct position motion_line_end(const struct frozen_view *view)
{
	int64_t line = view->cursor.line;
	while (line < frozen_last_line(view) && wraps(view, line))
		line++;
	return (struct position){line, frozen_text_end(view, line) - 1};
}

struct position motion_paragraph(const struct frozen_view *view, bool backward)
{
	int64_t line = view->cursor.line;
	for (bool met_text = false;
	     backward ? frozen_has_line_above(view, line) : line < frozen_last_line(view);
	     line += backward ? -1 : 1) {
		bool blank = frozen_text_end(view, line) == 0;
		if (blank && met_text)
			break;
		met_text |= !blank;
	}
	return (struct position){line, 0};
}

struct position motion_to_character(const struct frozen_view *view, struct character_jump jump)
{
	struct position before = view->cursor;
	for (struct position at = before; step(view, &at, jump.backward); before = at) {
		if (at.line != before.line && !wraps(view, MIN(at.line, before.line)))
			break;
		if (cell_at(view, at).glyph != jump.character)
			continue;
		if (!jump.stop_short)
			return at;
		/* Stopping short of the very next character would be no move at all. */
		if (position_compare(before, view->cursor) != 0)
			return before;
	}
	return view->cursor;
}
