#include "term/emulate/print.h"

#include "term/emulate/libvterm.h"
#include "term/emulate/screen.h"

enum {
	FIRST_REGIONAL_INDICATOR = 0x1f1e6
};

/* One past the last column that text at the cursor can reach. */
static int right_edge(const struct terminal *terminal)
{
	int margin = terminal->margins.right;
	return terminal->cursor.col < margin ? margin : terminal->cols;
}

void print_wrap(struct terminal *terminal)
{
	struct cursor cursor = terminal->cursor;
	bool scrolls = cursor.row == terminal->margins.bottom - 1;
	if (!has_side_margins(terminal) && (scrolls || cursor.row < terminal->rows - 1)) {
		struct slot *slot = screen_slot(terminal, cursor.row);
		/* A wide character that does not fit leaves a cell that is no part of the text. */
		if (!cursor.at_edge || slot->packed.length != terminal->cols) {
			struct line *line = cursor_line(terminal);
			line_set_length(line, cursor_reach(cursor, line));
		}
		slot->line.flags |= LINE_WRAPPED;
	}
	if (scrolls)
		screen_scroll(terminal, terminal->margins, 1, COLOR_DEFAULT);
	libvterm_move(terminal, cursor.row + !scrolls, terminal->margins.left);
}

/* Wraps if `width` cells do not fit. Returns false if they cannot be written at all. */
static bool make_room(struct terminal *terminal, int width)
{
	const struct cursor *cursor = &terminal->cursor;
	bool fits = cursor->col + width <= right_edge(terminal) || terminal->cols == 1;
	if (terminal->settings.no_wrap)
		return fits;
	if (cursor->at_edge || !fits)
		print_wrap(terminal);
	return true;
}

static void shift_rest_of_row(struct terminal *terminal, int count)
{
	struct cursor cursor = terminal->cursor;
	struct margins rest = {cursor.row, cursor.row + 1, cursor.col, right_edge(terminal)};
	screen_shift(terminal, rest, count);
}

static void advance(struct terminal *terminal, int width)
{
	int edge = right_edge(terminal);
	struct cursor *cursor = &terminal->cursor;
	cursor->at_edge = cursor->col + width >= edge;
	cursor->col = cursor->at_edge ? edge - 1 : cursor->col + width;
	terminal->libvterm.cursor_stale |= terminal->fast_path || cursor->at_edge;
	terminal->after_text = true;
}

static void put_cell(struct terminal *terminal, struct cell cell)
{
	if (terminal->settings.insert)
		shift_rest_of_row(terminal, -cell.width);
	if (terminal->fast_path)
		line_put(cursor_line(terminal), terminal->cursor.col, cell);
	else
		libvterm_put_cell(terminal, cell);
	advance(terminal, cell.width);
}

static void print_glyph(struct terminal *terminal, uint32_t glyph, int width)
{
	if (make_room(terminal, width))
		put_cell(terminal, (struct cell){glyph, width, terminal->pen});
}

static uint32_t translate(char charset, char byte)
{
	static const uint16_t line_drawing[] = u"◆▒␉␌␍␊°±␤␋┘┐┌└┼⎺⎻─⎼⎽├┤┴┬│≤≥π≠£·";
	if (charset == '0' && byte >= '`')
		return line_drawing[byte - '`'];
	return charset == 'A' && byte == '#' ? u'£' : (uint32_t)byte;
}

static void put_ascii(struct terminal *terminal, struct span text)
{
	int count = (int)text.length;
	if (terminal->settings.insert)
		shift_rest_of_row(terminal, -count);
	if (terminal->fast_path)
		line_put_ascii(cursor_line(terminal), terminal->cursor.col, text, &terminal->pen);
	else
		libvterm_put_text(terminal, text);
	advance(terminal, count);
}

void print_ascii(struct terminal *terminal, struct span text)
{
	char charset = terminal->charsets.designated[terminal->charsets.active];
	if (charset) {
		for (size_t i = 0; i < text.length; i++)
			print_glyph(terminal, translate(charset, text.data[i]), 1);
		return;
	}
	while (text.length > 0) {
		make_room(terminal, 1);
		size_t room = right_edge(terminal) - terminal->cursor.col;
		struct span run = {text.data, text.length < room ? text.length : room};
		put_ascii(terminal, run);
		text = (struct span){text.data + run.length, text.length - run.length};
	}
}

int print_previous_col(const struct terminal *terminal)
{
	int col = terminal->cursor.col - !terminal->cursor.at_edge;
	return col > 0 && line_cell(cursor_line(terminal), col).width == 0 ? col - 1 : col;
}

static struct grapheme read_grapheme(struct span text)
{
	if (text.length == 1)
		return (struct grapheme){.last = text.data[0], .width = 1};
	uint32_t codepoint;
	size_t length = utf8_decode(text, &codepoint);
	struct grapheme grapheme = grapheme_start(codepoint);
	while (length < text.length) {
		length += utf8_decode(span_after(text, length), &codepoint);
		grapheme_extend(&grapheme, codepoint);
	}
	return grapheme;
}

bool print_join(struct span text, uint32_t codepoint, struct joined *joined)
{
	struct grapheme grapheme = read_grapheme(text);
	joined->width = grapheme.width;
	if (!grapheme_extend(&grapheme, codepoint))
		return false;
	joined->text = (struct span){memcpy(joined->bytes, text.data, text.length), text.length};
	size_t length = text.length + utf8_write(codepoint, joined->bytes + text.length);
	if (length <= GRAPHEME_MAX_LENGTH) {
		joined->text.length = length;
		joined->width = grapheme.width;
	}
	return true;
}

bool print_may_join(struct grapheme grapheme, bool after_text)
{
	bool emoji_part = grapheme.emoji || grapheme.last >= FIRST_REGIONAL_INDICATOR;
	return grapheme.width == 0 || (emoji_part && after_text);
}

/* A grapheme that has become wide is taken back and printed again, perhaps on the next row. */
static void widen(struct terminal *terminal, int col, struct span text, struct style style)
{
	struct cursor before = terminal->cursor;
	libvterm_move(terminal, before.row, col);
	if (terminal->cursor.col != col || !make_room(terminal, 2)) {
		terminal->cursor = before;
		return;
	}
	if (terminal->settings.insert && terminal->cursor.col == col)
		shift_rest_of_row(terminal, 1);
	put_cell(terminal, (struct cell){line_add_cluster(cursor_line(terminal), text), 2, style});
}

/* Returns whether the character belongs to the grapheme before the cursor. */
static bool join_previous(struct terminal *terminal, uint32_t codepoint)
{
	struct line *line = cursor_line(terminal);
	int col = print_previous_col(terminal);
	char scratch[UTF8_MAX_LENGTH];
	struct joined joined;
	if (col < 0 || line_cell(line, col).glyph == 0 ||
	    !print_join(line_cell_text(line, col, scratch), codepoint, &joined))
		return false;
	if (joined.width > line->cells[col].width)
		widen(terminal, col, joined.text, line->cells[col].style);
	else
		line->cells[col].glyph = line_add_cluster(line, joined.text);
	return true;
}

void print_character(struct terminal *terminal, uint32_t codepoint)
{
	struct grapheme grapheme = grapheme_start(codepoint);
	if (print_may_join(grapheme, terminal->after_text) && join_previous(terminal, codepoint))
		return;
	if (grapheme.width > 0)
		print_glyph(terminal, codepoint, grapheme.width);
}

void print_repeat(struct terminal *terminal, int count)
{
	int col = print_previous_col(terminal);
	if (!terminal->after_text || col < 0)
		return;
	struct cell cell = line_cell(cursor_line(terminal), col);
	char bytes[GRAPHEME_MAX_LENGTH];
	struct span text = line_cell_text(cursor_line(terminal), col, bytes);
	text.data = memmove(bytes, text.data, text.length);
	cell.style = terminal->pen;
	/* A few bytes must not buy much work, and no program repeats more than a row. */
	count = clamp(count, 1, TERMINAL_MAX_SIZE);
	for (int i = 0; i < count && cell.glyph != 0 && make_room(terminal, cell.width); i++) {
		if (cell.glyph >= GLYPH_CLUSTER)
			cell.glyph = line_add_cluster(cursor_line(terminal), text);
		put_cell(terminal, cell);
	}
}
