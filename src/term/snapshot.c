#include "term/snapshot.h"

#include "base/encoding.h"
#include "term/emulate/colors.h"
#include "term/emulate/libvterm.h"
#include "term/emulate/modes.h"
#include "term/emulate/print.h"
#include "term/model/tile.h"
#include "term/snapshot_pictures.h"

/* A target is written again for each run of cells, which a hostile program could multiply. */
enum {
	MAX_LINK_BYTES = 8 << 20
};

/* Writes sequences, and remembers what they have done to the terminal that will read them. */
struct writer {
	const struct terminal *terminal;
	struct buffer *out;
	struct picture_store *pictures; /* those that it refers to */
	struct style pen;
	size_t link_bytes;
	int lines;
	bool can_wrap;       /* the last line is wrapped, and the cursor stands at its end */
	int last_length;     /* of the last line */
	unsigned last_flags; /* of the last line, not yet written */
	int last_output_end;
	char last_text[GRAPHEME_MAX_LENGTH];
	size_t last_text_length; /* 0 if a sequence has come since */
};

static void select_style(struct writer *writer, struct style style)
{
	if (writer->link_bytes > MAX_LINK_BYTES)
		style.link = 0;
	if (style_equals(&style, &writer->pen))
		return;
	if (style.link != writer->pen.link) {
		const char *uri = terminal_link(writer->terminal, style.link);
		buffer_printf(writer->out, "\033]8;;%s\033\\", uri ? uri : "");
		writer->pen.link = style.link;
		writer->link_bytes += uri ? strlen(uri) : 0;
	}
	if (!style_equals(&style, &writer->pen))
		style_append_sgr(writer->out, &style);
	writer->pen = style;
	writer->last_text_length = 0;
}

static void write_grapheme(struct writer *writer, const struct line *line, int col)
{
	char scratch[UTF8_MAX_LENGTH];
	struct span text = line_cell_text(line, col, scratch);
	select_style(writer, line->cells[col].style);
	if (line->cells[col].glyph > 0x7f && writer->last_text_length > 0) {
		/* Any sequence keeps two cells apart that would otherwise be read as one emoji. */
		uint32_t first;
		utf8_decode(text, &first);
		struct span last = {writer->last_text, writer->last_text_length};
		if (print_join(last, first, &(struct joined){0}))
			buffer_append_text(writer->out, "\033(B");
	}
	buffer_append_span(writer->out, text);
	memcpy(writer->last_text, text.data, text.length);
	writer->last_text_length = text.length;
}

/* Returns the column after the run of ASCII in the pen's style, which may be empty. */
static int write_plain_cells(struct writer *writer, const struct line *line, int col)
{
	char *text = buffer_reserve(writer->out, line->length - col);
	int count = 0;
	for (const struct cell *cell = &line->cells[col]; col + count < line->length; cell++) {
		if (cell->glyph == 0 || cell->glyph > 0x7f ||
		    !style_equals(&cell->style, &writer->pen))
			break;
		text[count++] = (char)cell->glyph;
		writer->last_text_length = 0; /* nothing that takes a cell joins ASCII */
	}
	buffer_commit(writer->out, count);
	return col + count;
}

/* Returns the column after the run of empty cells with one background, or of tiles. */
static int write_empty_cells(struct writer *writer, const struct line *line, int col)
{
	struct style style = line->cells[col].style;
	int end = col + 1;
	if (cell_is_tile(&line->cells[col]))
		end = snapshot_tiles(writer->terminal, line, col, writer->pictures, writer->out);
	while (end < line->length && line->cells[end].glyph == 0 &&
	       !cell_is_tile(&line->cells[end]) && style_equals(&line->cells[end].style, &style))
		end++;
	if (style.background != COLOR_DEFAULT) {
		select_style(writer, style);
		buffer_printf(writer->out, "\033[%dX", end - col);
	}
	if (end < line->length)
		buffer_printf(writer->out, "\033[%dC", end - col);
	writer->last_text_length = 0;
	return end;
}

static void write_line_details(struct writer *writer, unsigned flags)
{
	if (flags == 0)
		return;
	buffer_printf(writer->out, "\033]%d;line;%u;%d;%d\033\\", OSC_SNAPSHOT, flags,
	              writer->last_output_end, writer->last_length);
	writer->last_text_length = 0;
}

/* Where it can, a wrapped line really wraps, so that other emulators know it as one too. */
static void end_last_line(struct writer *writer, const struct line *next)
{
	struct cell first = line_cell(next, 0);
	bool wraps = writer->can_wrap && first.glyph != 0 &&
	             writer->last_length + first.width > writer->terminal->cols &&
	             (writer->last_length >= writer->terminal->cols || first.glyph < GLYPH_CLUSTER);
	write_line_details(writer, writer->last_flags & ~(wraps ? LINE_WRAPPED : 0));
	if (wraps)
		return;
	/* A line feed fills the new row with the pen's background. */
	if (writer->pen.background != COLOR_DEFAULT)
		select_style(writer, (struct style){0});
	buffer_append_text(writer->out, "\r\n");
	writer->last_text_length = 0;
}

static void write_line(struct writer *writer, const struct line *line)
{
	if (writer->lines++ > 0)
		end_last_line(writer, line);
	bool ends_in_text = false;
	int col = 0;
	while (col < line->length && col < writer->terminal->cols) {
		ends_in_text = line->cells[col].glyph != 0;
		if (ends_in_text) {
			write_grapheme(writer, line, col);
			col = write_plain_cells(writer, line, col + line->cells[col].width);
		} else {
			col = write_empty_cells(writer, line, col);
		}
	}
	writer->can_wrap = ends_in_text && col == line->length && line->flags & LINE_WRAPPED;
	writer->last_length = line->length;
	writer->last_flags = line->flags;
	writer->last_output_end = line->output_end;
}

static void write_position(struct writer *writer, int row, int col)
{
	buffer_printf(writer->out, "\033[%d;%dH", row + 1, col + 1);
	writer->last_text_length = 0;
}

/* Writes the sequences that change the character sets from one state to another. */
static void write_charsets(struct buffer *out, struct charsets from, struct charsets to)
{
	static const char *const shifts[] = {"\017", "\016", "\033n", "\033o"};
	for (size_t slot = 0; slot < sizeof(to.designated); slot++) {
		char charset = to.designated[slot];
		if (charset != from.designated[slot])
			buffer_printf(out, "\033%c%c", "()*+"[slot], charset ? charset : 'B');
	}
	if (to.active != from.active)
		buffer_append_text(out, shifts[to.active]);
}

/* `save` is the sequence that saves it. Afterwards only the pen and the position are changed. */
static void write_saved_cursor(struct writer *writer, const struct saved_cursor *saved,
                               const char *save)
{
	if (saved->origin)
		buffer_append_text(writer->out, "\033[?6h");
	write_position(writer, saved->row, saved->col);
	select_style(writer, saved->pen);
	write_charsets(writer->out, (struct charsets){0}, saved->charsets);
	if (saved->at_edge)
		buffer_printf(writer->out, "\033]%d;cursor;1;0\033\\", OSC_SNAPSHOT);
	buffer_append_text(writer->out, save);
	write_charsets(writer->out, saved->charsets, (struct charsets){0});
	if (saved->origin)
		buffer_append_text(writer->out, "\033[?6l");
}

static void write_screen(struct writer *writer, const struct screen *screen, const char *save)
{
	for (int row = 0; row < screen->grid.rows; row++)
		write_line(writer, grid_read_row(&screen->grid, row, writer->terminal->unpacked));
	write_line_details(writer, writer->last_flags);
	if (screen->kitty_stack[0] != 0)
		buffer_printf(writer->out, "\033[=%du", screen->kitty_stack[0]);
	for (int depth = 1; depth <= screen->kitty_depth; depth++)
		buffer_printf(writer->out, "\033[>%du", screen->kitty_stack[depth]);
	write_saved_cursor(writer, &screen->saved, save);
}

static void write_tabs(struct writer *writer)
{
	int stops[TERMINAL_MAX_SIZE];
	int count = libvterm_tab_stops(writer->terminal, writer->terminal->cols, stops);
	buffer_append_text(writer->out, "\033[3g");
	for (int i = 0; i < count; i++)
		buffer_printf(writer->out, "\033[%dG\033H", stops[i] + 1);
}

static void write_names(const struct terminal *terminal, struct buffer *out)
{
	for (int i = 0; i < terminal->title_depth; i++)
		buffer_printf(out, "\033]2;%s\033\\\033[22;2t", terminal->title_stack[i]);
	if (terminal->title)
		buffer_printf(out, "\033]2;%s\033\\", terminal->title);
	if (terminal->directory) {
		buffer_append_text(out, "\033]7;file://");
		percent_encode(out, span_of(terminal->directory), "/");
		buffer_append_text(out, "\033\\");
	}
}

static void write_margins_and_cursor(struct writer *writer)
{
	const struct terminal *terminal = writer->terminal;
	struct margins margins = terminal->margins;
	if (margins.top > 0 || margins.bottom < terminal->rows)
		buffer_printf(writer->out, "\033[%d;%dr", margins.top + 1, margins.bottom);
	if (has_side_margins(terminal))
		buffer_printf(writer->out, "\033[?69h\033[%d;%ds", margins.left + 1, margins.right);
	if (terminal->settings.origin)
		buffer_append_text(writer->out, "\033[?6h");
	else
		margins = (struct margins){0};

	/* To any emulator, printing the last cell of a row again gives a pending wrap. */
	struct cursor cursor = terminal->cursor;
	const struct line *line = cursor_line(terminal);
	int col = print_previous_col(terminal);
	bool reprint = cursor.at_edge && !has_side_margins(terminal) && line_cell(line, col).glyph;
	write_position(writer, cursor.row - margins.top,
	               (reprint ? col : cursor.col) - margins.left);
	if (reprint)
		write_grapheme(writer, line, col);
}

static bool has_saved_cursor(const struct screen *screen)
{
	const struct saved_cursor *saved = &screen->saved;
	return saved->row || saved->col || saved->origin || saved->at_edge ||
	       !style_equals(&saved->pen, &(struct style){0}) ||
	       memcmp(&saved->charsets, &(struct charsets){0}, sizeof(saved->charsets)) != 0;
}

static void write_terminal(const struct terminal *terminal, int history_lines,
                           struct picture_store *pictures, bool with_pixels, struct buffer *out)
{
	struct writer writer = {.terminal = terminal, .out = out, .pictures = pictures};
	int64_t top = terminal_screen_line(terminal);
	for (int64_t line = terminal_clamp_line(terminal, top - history_lines); line < top; line++)
		write_line(&writer, terminal_line(terminal, line));

	bool alternate = terminal->modes.alternate_screen;
	write_screen(&writer, &terminal->main, alternate ? "\033[?1049h" : "\0337");
	if (alternate) {
		writer.lines = 0;
		select_style(&writer, (struct style){0});
		/* Other emulators have just filled the screen with the saved background. */
		buffer_append_text(out, "\033[H\033[J");
		write_screen(&writer, &terminal->alternate, "\0337");
	} else if (has_saved_cursor(&terminal->alternate)) {
		buffer_append_text(out, "\033[?47h");
		write_saved_cursor(&writer, &terminal->alternate.saved, "\0337\033[?47l");
	}
	colors_append_changes(terminal, out);
	snapshot_picture_state(terminal, pictures, out);
	if (with_pixels)
		snapshot_pictures(pictures, out);
	snapshot_upload(terminal, out);
	if (terminal->libvterm.custom_tabs)
		write_tabs(&writer);
	write_names(terminal, out);
	write_margins_and_cursor(&writer);
	select_style(&writer, terminal->pen);
	write_charsets(out, (struct charsets){0}, terminal->charsets);
	modes_append_modes(terminal, out);
	if (terminal->cursor.at_edge || terminal->after_text)
		buffer_printf(out, "\033]%d;cursor;%d;%d\033\\", OSC_SNAPSHOT,
		              terminal->cursor.at_edge, terminal->after_text);
	tokenizer_append_pending(&terminal->tokenizer, out);
}

void terminal_snapshot(const struct terminal *terminal, int history_lines, struct buffer *out)
{
	struct picture_store pictures = {0};
	write_terminal(terminal, history_lines, &pictures, true, out);
	picture_store_finish(&pictures);
}

void terminal_snapshot_apart(const struct terminal *terminal, int history_lines,
                             struct picture_store *pictures, struct buffer *out)
{
	write_terminal(terminal, history_lines, pictures, false, out);
}
