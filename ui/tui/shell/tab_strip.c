#include "tui/shell/tab_strip.h"

#include <stdio.h>
#include <sys/param.h>

#include "base/width.h"
#include "tui/core/app.h"
#include "tui/core/marks.h"

enum {
	NAME_COLS = 16,
	MARKER_COLS = 1, /* for the sign that more tabs lie that way */
};

struct tab_text {
	char text[160];
};

/* The tabs from `first` up to `end` are shown, starting at `col`. */
struct strip {
	size_t first, end;
	int col;
};

/* The most urgent of its panes'. The current tab speaks for itself, and a quiet one needs none. */
static struct mark tab_mark(struct workspace *workspace, size_t index)
{
	struct mark most = {0};
	struct pane_list panes = layout_panes(workspace->tabs[index].layout);
	for (int i = 0; i < panes.count && index != workspace->current; i++) {
		struct mark mark = view_mark(workspace_view(workspace, panes.ids[i]));
		if (mark.urgency > most.urgency && mark.symbol != SYMBOL_STOPPED)
			most = mark;
	}
	return most;
}

/* Its last column is where its mark goes, so that tabs keep their places as marks come and go. */
static struct tab_text tab_text(struct workspace *workspace, size_t index)
{
	const struct tab *tab = &workspace->tabs[index];
	struct view_label label = view_describe(workspace_view(workspace, tab->focus));
	struct span name = text_head(span_of(tab->name ? tab->name : label.name.text), NAME_COLS);
	struct tab_text result;
	snprintf(result.text, sizeof(result.text), " %zu:%.*s%s ", index + 1, (int)name.length,
	         name.data, tab->zoomed ? " [zoom]" : "");
	return result;
}

static int tab_cols(struct workspace *workspace, size_t index)
{
	return drawn_width(tab_text(workspace, index).text);
}

static struct strip fit(struct workspace *workspace, int cols)
{
	struct strip strip = {workspace->current, workspace->current + 1};
	int room = cols - 2 * MARKER_COLS - tab_cols(workspace, workspace->current);
	for (bool grew = true; grew;) {
		grew = false;
		if (strip.first > 0 && tab_cols(workspace, strip.first - 1) <= room) {
			room -= tab_cols(workspace, --strip.first);
			grew = true;
		}
		if (strip.end < workspace->tab_count && tab_cols(workspace, strip.end) <= room) {
			room -= tab_cols(workspace, strip.end++);
			grew = true;
		}
	}
	strip.col = strip.first > 0 ? MARKER_COLS : 0;
	return strip;
}

int tab_strip_draw(struct app *app, struct area area)
{
	struct workspace *workspace = app_workspace(app);
	const struct theme *theme = app_theme(app);
	struct strip strip = fit(workspace, area.cols);
	if (strip.first > 0)
		area_text(area, 0, 0, theme->muted, "<");
	int col = strip.col;
	for (size_t i = strip.first; i < strip.end; i++) {
		col = area_text(area, col, 0, i == workspace->current ? theme->badge : theme->text,
		                tab_text(workspace, i).text);
		mark_draw(area, col - 1, theme, tab_mark(workspace, i));
	}
	if (strip.end < workspace->tab_count)
		col = area_text(area, col, 0, theme->muted, ">");
	return MIN(col, area.cols);
}

bool tab_strip_find(struct app *app, struct area area, int col, size_t *tab)
{
	struct strip strip = fit(app_workspace(app), area.cols);
	col -= strip.col;
	for (*tab = strip.first; *tab < strip.end && col >= 0; ++*tab) {
		col -= tab_cols(app_workspace(app), *tab);
		if (col < 0)
			return true;
	}
	return false;
}
