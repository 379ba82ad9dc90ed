#include "tui/core/title.h"

#include <sys/param.h>

#include "tui/core/app.h"
#include "tui/core/marks.h"

enum {
	TITLE_MIN_COLS = 12, /* that the tags at its right leave to a title */
};

void title_draw_line(const struct view *view, struct area row, enum title_emphasis emphasis)
{
	const struct theme *theme = app_theme(view->app);
	struct style style = emphasis == TITLE_PLAIN ? theme->border : theme->border_focused;
	if (view_attention(view).state == ATTENTION_NEEDED)
		style = theme->warning;
	area_repeat(row, style, theme_line(theme, LINE_LEFT | LINE_RIGHT));
}

/* Draws " text " to end at `end`, if it leaves room for the title. Returns where it starts. */
static int draw_tag(struct area row, int end, struct style style, const char *text)
{
	if (!text || !text[0])
		return end;
	int start = end - drawn_width(text) - 2;
	if (start < TITLE_MIN_COLS)
		return end;
	area_printf(row, start, 0, style, " %s ", text);
	return start;
}

void title_draw_text(struct view *view, struct area row, enum title_emphasis emphasis)
{
	const struct theme *theme = app_theme(view->app);
	bool current = emphasis != TITLE_PLAIN;
	struct view_label label = view_describe(view);
	int end = draw_tag(row, row.cols - 1, theme->badge_warning, view_exposure(view));
	end = draw_tag(row, end, theme->badge, label.mode);
	end = draw_tag(row, end, tone_style(theme, label.tone), label.state);

	struct area left = area_part(row, 0, 0, end - 1, 1);
	struct style style = current ? theme->accent : theme->text;
	style.attributes |= current ? ATTRIBUTE_BOLD : 0;
	int col = area_text(left, 0, 0, theme->text, " ");
	if (emphasis == TITLE_CURRENT_OF_MANY)
		col = area_printf(left, col, 0, style, "%s ", theme_symbol(theme, SYMBOL_POINTER));
	if (label.marked && view_mark(view).urgency > 0)
		col = area_text(left, mark_draw(left, col, theme, view_mark(view)), 0, theme->text,
		                " ");
	col = area_text_fitted(left, col, 0, style, label.title.text);
	if (label.detail && col + TITLE_MIN_COLS < left.cols) {
		col = area_text(left, col, 0, theme->text, "  ");
		col = area_text_fitted(left, col, 0, theme->muted, label.detail);
	}
	area_text(row, MIN(col, left.cols), 0, theme->text, " ");
}
