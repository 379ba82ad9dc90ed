#include "term/emulate/libvterm.h"

#include <vterm.h>

#include "term/emulate/screen.h"

enum {
	/* libvterm overflows on large counts. */
	MAX_COUNT = 9999,
};

static struct margins area_of(VTermRect rect)
{
	return (struct margins){rect.start_row, rect.end_row, rect.start_col, rect.end_col};
}

static int on_glyph(VTermGlyphInfo *glyph, VTermPos position, void *context)
{
	struct terminal *terminal = context;
	struct cell plain = {.glyph = glyph->chars[0], .width = 1, .style = terminal->pen};
	line_put(screen_row(terminal, position.row), position.col,
	         terminal->libvterm.cell ? *terminal->libvterm.cell : plain);
	return 1;
}

static int on_scroll(VTermRect rect, int upward, int leftward, void *context)
{
	struct terminal *terminal = context;
	if (upward != 0)
		screen_scroll(terminal, area_of(rect), upward, terminal->pen.background);
	else
		screen_shift(terminal, area_of(rect), leftward);
	return 1;
}

static int on_erase(VTermRect rect, int selective, void *context)
{
	screen_erase(context, area_of(rect));
	return 1;
}

static void feed(const struct terminal *terminal, const char *text)
{
	vterm_input_write(terminal->libvterm.vterm, text, strlen(text));
}

static char *put_number(char *out, int number)
{
	number = clamp(number, 0, MAX_COUNT);
	out += 1 + (number >= 10) + (number >= 100) + (number >= 1000);
	char *digit = out;
	do {
		*--digit = (char)('0' + number % 10);
		number /= 10;
	} while (number > 0);
	return out;
}

static void feed_csi(const struct terminal *terminal, int command, int first, int second)
{
	char text[16] = "\033[";
	char *end = put_number(text + 2, first);
	if (second != PARAMETER_MISSING) {
		*end++ = ';';
		end = put_number(end, second);
	}
	if (command >> 8)
		*end++ = (char)(command >> 8);
	*end++ = (char)command;
	vterm_input_write(terminal->libvterm.vterm, text, end - text);
}

static void feed_cursor(const struct terminal *terminal)
{
	struct margins from = addressable_area(terminal);
	feed_csi(terminal, 'H', terminal->cursor.row - from.top + 1,
	         terminal->cursor.col - from.left + 1);
}

static void catch_up(struct terminal *terminal)
{
	if (terminal->libvterm.cursor_stale)
		feed_cursor(terminal);
	terminal->libvterm.cursor_stale = false;
}

static VTermPos libvterm_cursor(const struct terminal *terminal)
{
	VTermPos position;
	vterm_state_get_cursorpos(terminal->libvterm.state, &position);
	return position;
}

static void follow_cursor(struct terminal *terminal)
{
	VTermPos position = libvterm_cursor(terminal);
	libvterm_move(terminal, position.row, position.col);
	terminal->libvterm.cursor_stale =
		terminal->cursor.row != position.row || terminal->cursor.col != position.col;
}

void libvterm_init(struct terminal *terminal)
{
	static const VTermStateCallbacks callbacks = {
		.putglyph = on_glyph,
		.scrollrect = on_scroll,
		.erase = on_erase,
	};
	VTerm *vterm = vterm_new(terminal->rows, terminal->cols);
	vterm_set_utf8(vterm, 1);
	VTermState *state = vterm_obtain_state(vterm);
	vterm_state_reset(state, 1);
	vterm_state_set_callbacks(state, &callbacks, terminal);
	terminal->libvterm =
		(struct libvterm){.vterm = vterm, .state = state, .cursor_stale = true};
	terminal->margins = whole_screen(terminal);
	feed(terminal, "\033[?7l\033[?69h");
	if (terminal->settings.origin)
		feed(terminal, "\033[?6h");
}

void libvterm_finish(struct terminal *terminal)
{
	vterm_free(terminal->libvterm.vterm);
}

/* libvterm's own resize leaves margins outside the screen, so it is started afresh. */
void libvterm_resize(struct terminal *terminal, int old_cols)
{
	int stops[TERMINAL_MAX_SIZE];
	bool custom_tabs = terminal->libvterm.custom_tabs;
	int count = custom_tabs ? libvterm_tab_stops(terminal, old_cols, stops) : 0;
	libvterm_finish(terminal);
	libvterm_init(terminal);
	if (!custom_tabs)
		return;
	terminal->libvterm.custom_tabs = true;
	for (int col = TAB_WIDTH; col < old_cols - 1 && col < terminal->cols; col += TAB_WIDTH) {
		feed_csi(terminal, 'G', col + 1, PARAMETER_MISSING);
		feed(terminal, "\033[g");
	}
	for (int i = 0; i < count && stops[i] < terminal->cols; i++) {
		feed_csi(terminal, 'G', stops[i] + 1, PARAMETER_MISSING);
		feed(terminal, "\033H");
	}
}

void libvterm_send(struct terminal *terminal, const char *sequence)
{
	catch_up(terminal);
	feed(terminal, sequence);
	follow_cursor(terminal);
}

void libvterm_send_csi(struct terminal *terminal, int command, int first, int second)
{
	catch_up(terminal);
	feed_csi(terminal, command, first, second);
	follow_cursor(terminal);
}

void libvterm_put_text(struct terminal *terminal, struct span ascii)
{
	catch_up(terminal);
	vterm_input_write(terminal->libvterm.vterm, ascii.data, ascii.length);
}

/* A stand-in of the right width goes in its place, since libvterm's own widths are out of date. */
void libvterm_put_cell(struct terminal *terminal, struct cell cell)
{
	bool wide = cell.width == 2 && terminal->cols > 1;
	terminal->libvterm.cell = &cell;
	libvterm_put_text(terminal, span_of(wide ? "\u4e00" : "x"));
	terminal->libvterm.cell = NULL;
}

void libvterm_move(struct terminal *terminal, int row, int col)
{
	struct margins within = addressable_area(terminal);
	terminal->cursor = (struct cursor){
		.row = clamp(row, within.top, within.bottom - 1),
		.col = clamp(col, within.left, within.right - 1),
	};
	terminal->libvterm.cursor_stale = true;
}

void libvterm_set_margins(struct terminal *terminal, struct margins margins)
{
	terminal->margins = margins;
	feed_csi(terminal, 'r', margins.top + 1, margins.bottom);
	feed_csi(terminal, 's', margins.left + 1, margins.right);
	follow_cursor(terminal);
}

void libvterm_set_origin(struct terminal *terminal, bool origin)
{
	terminal->settings.origin = origin;
	libvterm_send(terminal, origin ? "\033[?6h" : "\033[?6l");
}

/* libvterm does not tell where its tab stops are, so walk its cursor over them and back. */
int libvterm_tab_stops(const struct terminal *terminal, int cols, int stops[TERMINAL_MAX_SIZE])
{
	int count = 0;
	for (feed(terminal, "\r\t"); libvterm_cursor(terminal).col < cols - 1; feed(terminal, "\t"))
		stops[count++] = libvterm_cursor(terminal).col;
	feed_cursor(terminal);
	return count;
}
