/* Which part of a session's screen a tile of the wall shows, when it cannot show all. */
#include <sys/param.h>

#include "term/prompt_signs.h"
#include "tui/core/app.h"
#include "tui/core/marks.h"
#include "tui/features/session/session_state.h"

enum {
	/* How near the bottom a program's box to type in is looked for. */
	INPUT_BOX_MAX_ROWS = 6
};

/* The columns that hold text, as opposed to blanks and borders. `end` is 0 if there is none. */
struct text_extent {
	int start, end;
	bool has_pointer;
};

static struct text_extent extent_of(const struct terminal *terminal, int row)
{
	const struct line *line = terminal_line(terminal, terminal_screen_line(terminal) + row);
	struct text_extent extent = {0};
	for (int col = 0; col < line->length; col++) {
		uint32_t glyph = line->cells[col].glyph;
		if (glyph <= ' ' || glyph == U'\u00a0' || (glyph >= U'─' && glyph <= U'▟'))
			continue;
		if (extent.end == 0)
			extent = (struct text_extent){col, .has_pointer =
			                                           glyph == U'❯' || glyph == U'›'};
		extent.end = col + line->cells[col].width;
	}
	return extent;
}

static bool starts_at_left(const struct terminal *terminal, int row)
{
	struct text_extent extent = extent_of(terminal, row);
	return extent.end > 0 && extent.start <= terminal_cols(terminal) / 2;
}

/* The row below the last one that matters. */
static int end_of_interest(const struct view *view, const struct terminal *terminal)
{
	int end = terminal_rows(terminal);
	while (end > 0 && extent_of(terminal, end - 1).end == 0)
		end--;
	if (view_attention(view).asks || !prompt_is_application(terminal))
		return end;
	/* An agent's empty input box and its hints are the same on every tile. */
	for (int row = end - 1; row > 0 && row >= end - INPUT_BOX_MAX_ROWS; row--) {
		if (!extent_of(terminal, row).has_pointer)
			continue;
		while (row > 0 && !starts_at_left(terminal, row - 1))
			row--;
		return row;
	}
	return end;
}

static void draw_row(const struct view *view, struct area area, const struct terminal *terminal,
                     int row, int margin)
{
	const struct theme *theme = app_theme(view->app);
	area_terminal(area, terminal, terminal_screen_line(terminal) + row, margin);
	if (extent_of(terminal, row).end > margin + area.cols)
		area_text_right(area, 0, theme->accent, theme_symbol(theme, SYMBOL_RIGHT));
}

void session_draw_cut(const struct view *view, struct area area)
{
	const struct terminal *terminal = attachment_terminal(view->attachment);
	struct terminal_cursor cursor = terminal_cursor(terminal);
	int last = end_of_interest(view, terminal);
	/* Unless it all fits, rows with no text are left out, from the last one up. */
	bool packs = last > area.rows;
	int first = last, count = 0, margin = terminal_cols(terminal), widest = 0;
	while (first > 0 && count < area.rows) {
		struct text_extent extent = extent_of(terminal, --first);
		count += extent.end > 0 || !packs;
		margin = extent.end > 0 ? MIN(margin, extent.start) : margin;
		widest = MAX(widest, extent.end);
	}
	/* A full-screen program is at work round its cursor, if it shows one. */
	if (terminal_modes(terminal)->alternate_screen && cursor.visible && cursor.row < first) {
		first = MAX(0, cursor.row - area.rows / 2);
		packs = false;
		margin = 0;
	}
	margin = widest > area.cols ? margin : 0;

	area_fill(area, (struct style){0});
	for (int row = first, shown = 0; row < last && shown < area.rows; row++) {
		if (!packs || extent_of(terminal, row).end > 0)
			draw_row(view, area_row(area, shown++), terminal, row, margin);
	}
	while (first > 0 && extent_of(terminal, first - 1).end == 0)
		first--;
	if (first > 0)
		area_text_right(area, 0, app_theme(view->app)->accent,
		                theme_symbol(app_theme(view->app), SYMBOL_UP));
}
