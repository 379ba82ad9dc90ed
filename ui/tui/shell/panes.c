#include "tui/shell/panes.h"

#include "tui/core/app.h"
#include "tui/core/title.h"
#include "tui/layout/geometry.h"

static struct rect rect_of(struct area area)
{
	return (struct rect){area.x, area.y, area.cols, area.rows};
}

static struct area area_of(struct app *app, struct rect rect)
{
	return area_part(app_screen(app)->regions.main, rect.x, rect.y, rect.cols, rect.rows);
}

static int title_rows(struct app *app, struct rect rect)
{
	return !app_options(app)->bare && rect.rows > 1;
}

/* The layout as it is shown. While a pane is zoomed that is `zoom`, which this fills in. */
static struct layout *shown_layout(struct app *app, struct layout *zoom)
{
	const struct tab *tab = workspace_tab(app_workspace(app));
	*zoom = (struct layout){.pane = tab->focus,
	                        .rect = rect_of(app_screen(app)->regions.panes)};
	return tab->zoomed ? zoom : tab->layout;
}

static void place(struct app *app, const struct layout *node)
{
	for (const struct layout *child = node->first; child; child = child->next)
		place(app, child);
	struct area area = area_of(app, node->rect);
	view_place(workspace_view(app_workspace(app), node->pane),
	           area_part(area, 0, title_rows(app, node->rect), area.cols, area.rows));
}

void panes_arrange(struct app *app)
{
	struct layout zoom;
	layout_arrange(workspace_tab(app_workspace(app))->layout,
	               rect_of(app_screen(app)->regions.panes));
	place(app, shown_layout(app, &zoom));
}

struct drawing {
	struct app *app;
	struct layout *root;
	const struct view *focused;
};

static bool is_divider(const struct drawing *drawing, int x, int y)
{
	return area_contains(app_screen(drawing->app)->regions.panes, x, y) &&
	       layout_pane_at(drawing->root, x, y) == NO_PANE;
}

static bool is_title(const struct drawing *drawing, int x, int y)
{
	const struct layout *leaf = layout_find(drawing->root, layout_pane_at(drawing->root, x, y));
	return leaf && leaf->rect.y == y && title_rows(drawing->app, leaf->rect);
}

static void draw_divider(const struct drawing *drawing, int x, struct rect beside)
{
	struct app *app = drawing->app;
	for (int y = beside.y; y < beside.y + beside.rows; y++) {
		unsigned sides = LINE_DOWN;
		if (y > beside.y || is_divider(drawing, x, y - 1))
			sides |= LINE_UP;
		if (is_title(drawing, x - 1, y))
			sides |= LINE_LEFT;
		if (is_title(drawing, x + 1, y))
			sides |= LINE_RIGHT;
		area_text(app_screen(app)->regions.main, x, y, app_theme(app)->border,
		          theme_line(app_theme(app), sides));
	}
}

static void draw_title(const struct drawing *drawing, struct rect rect, struct view *view)
{
	struct app *app = drawing->app;
	struct area row = area_row(area_of(app, rect), 0);
	enum title_emphasis emphasis = TITLE_PLAIN;
	if (view == workspace_focused(app_workspace(app)) && !app_screen(app)->panel_focused)
		emphasis = drawing->root->first ? TITLE_CURRENT_OF_MANY : TITLE_CURRENT;
	title_draw_line(view, row, emphasis);
	for (int col = 0; col < row.cols; col++) {
		if (is_divider(drawing, rect.x + col, rect.y - 1))
			area_text(row, col, 0, app_theme(app)->border,
			          theme_line(app_theme(app), LINE_LEFT | LINE_RIGHT | LINE_UP));
	}
	title_draw_text(view, row, emphasis);
}

static void draw_node(const struct drawing *drawing, const struct layout *node)
{
	for (const struct layout *child = node->first; child; child = child->next) {
		draw_node(drawing, child);
		if (child->next && node->split == SPLIT_BESIDE)
			draw_divider(drawing, child->rect.x + child->rect.cols, node->rect);
	}
	struct view *view = workspace_view(app_workspace(drawing->app), node->pane);
	if (!view || node->rect.cols == 0 || node->rect.rows == 0)
		return;
	if (title_rows(drawing->app, node->rect))
		draw_title(drawing, node->rect, view);
	struct view *top = view_top(view);
	top->type->draw(top, top == drawing->focused);
}

void panes_draw(struct app *app, const struct view *focused)
{
	struct layout zoom;
	struct drawing drawing = {app, shown_layout(app, &zoom), focused};
	draw_node(&drawing, drawing.root);
}
