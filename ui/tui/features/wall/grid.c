#include <sys/param.h>

#include "client/core/client.h"
#include "client/inventory/inventory.h"
#include "tui/core/job_text.h"
#include "tui/core/marks.h"
#include "tui/core/message_view.h"
#include "tui/core/pacer.h"
#include "tui/core/title.h"
#include "tui/features/endpoints/passphrase.h"
#include "tui/features/review/follower.h"
#include "tui/features/session/session.h"
#include "tui/features/wall/state.h"

enum {
	TILE_MIN_COLS = 26,
	TILE_MIN_ROWS = 7,
	AGE_REFRESH_MS = 30000, /* for how long tiles have been quiet */
	COLS_PER_ROW = 4,       /* the shape that tiles are kept nearest to */
};

/* Below the heading. */
static struct area tiles_area(const struct wall *wall)
{
	struct area area = wall->view.area;
	return area_part(area, 0, 1, area.cols, area.rows);
}

/* The grid with the largest tiles that holds them all; failing that, the fullest one. */
static struct tile_grid choose_grid(struct area area, int count)
{
	struct tile_grid fullest = {MAX(1, (area.cols + 1) / (TILE_MIN_COLS + 1)),
	                            MAX(1, area.rows / TILE_MIN_ROWS)};
	struct tile_grid best = fullest;
	int best_size = 0;
	for (int columns = 1; columns <= fullest.columns; columns++) {
		int rows = MAX(1, (count + columns - 1) / columns);
		int size = MIN(area.cols / columns, area.rows / rows * COLS_PER_ROW);
		if (rows <= fullest.rows && size > best_size) {
			best = (struct tile_grid){columns, rows};
			best_size = size;
		}
	}
	return best;
}

static size_t page_size(const struct wall *wall)
{
	return (size_t)wall->grid.columns * (size_t)wall->grid.rows;
}

static size_t page_start(const struct wall *wall)
{
	return wall->zoomed ? wall->selected : wall->selected - wall->selected % page_size(wall);
}

static size_t page_end(const struct wall *wall)
{
	return MIN(wall->shown_count, page_start(wall) + (wall->zoomed ? 1 : page_size(wall)));
}

/* The number of rows on a tile's page, and of tiles in its row: the last of each may have fewer. */
static struct tile_grid grid_around(const struct wall *wall, size_t shown_index)
{
	int columns = wall->grid.columns;
	int place = (int)(shown_index % page_size(wall));
	int on_page = (int)MIN(page_size(wall),
	                       MAX(wall->shown_count, shown_index + 1) - (shown_index - place));
	return (struct tile_grid){MIN(columns, on_page - (place - place % columns)),
	                          (on_page + columns - 1) / columns};
}

/* With its title, and without the divider at its right. */
static struct area tile_area(const struct wall *wall, size_t shown_index)
{
	struct area area = tiles_area(wall);
	if (wall->zoomed)
		return area;
	struct tile_grid grid = wall->grid;
	if (wall->as_list)
		return area_part(area, 0, grid.rows, area.cols, area.rows);
	int place = (int)(shown_index % page_size(wall));
	int column = place % grid.columns;
	int row = place / grid.columns;
	grid = grid_around(wall, shown_index);
	int left = (area.cols + 1) * column / grid.columns;
	int right = (area.cols + 1) * (column + 1) / grid.columns - 1;
	int top = area.rows * row / grid.rows;
	return area_part(area, left, top, right - left, area.rows * (row + 1) / grid.rows - top);
}

static struct area body_of(struct area tile)
{
	return area_part(tile, 0, 1, tile.cols, tile.rows);
}

void grid_arrange(struct wall *wall)
{
	wall->grid = choose_grid(tiles_area(wall), (int)wall->shown_count);
	if (wall->as_list)
		wall->grid = (struct tile_grid){1, wall_list_rows(wall, tiles_area(wall).rows)};
	/* Those on other pages attach too, so that they can ask for attention. */
	for (size_t i = 0; i < wall->count; i++) {
		struct view *view = wall->tiles[i].view;
		if (!view->attachment)
			view_place(view, body_of(tile_area(wall, 0)));
		view_hide(view);
	}
	for (size_t i = page_start(wall); i < page_end(wall); i++) {
		if (!wall->as_list || i == wall->selected)
			view_place(wall->writable ? wall->writable
			                          : wall->tiles[wall->shown[i]].view,
			           body_of(tile_area(wall, i)));
	}
}

bool grid_tile_at(const struct wall *wall, int x, int y, size_t *shown_index)
{
	for (*shown_index = page_start(wall); *shown_index < page_end(wall); ++*shown_index) {
		struct area row =
			area_row(tiles_area(wall), (int)(*shown_index - page_start(wall)));
		if (area_contains(wall->as_list ? row : tile_area(wall, *shown_index), x, y))
			return true;
	}
	return false;
}

static void draw_takeover_banner(struct wall *wall, struct area row)
{
	const struct app *app = wall->view.app;
	area_fill(row, app_theme(app)->badge_warning);
	area_printf(row, 1, 0, app_theme(app)->badge_warning,
	            "TAKEN OVER: your keys go to this session. %s hands it back.",
	            keymap_chord(app_keymap(app), "take-over").text);
}

static void draw_answer_banner(struct wall *wall, struct area row)
{
	struct style style = app_theme(wall->view.app)->badge_warning;
	area_fill(row, style);
	area_printf(row, 1, 0, style, "ANSWERING %s: your keys go to it, up to Enter. Esc stops.",
	            view_describe(tiles_selected(wall)).title.text);
}

/* A wall that lacks an endpoint's tiles must not look as if all were well there. */
static int draw_unlisted_endpoints(struct app *app, struct area row, int col)
{
	for (size_t i = 0; i < client_endpoint_count(app_client(app)) && !app_screen(app)->discreet;
	     i++) {
		struct sandbox_listing listing = inventory_sandboxes(app_inventory(app), i);
		if (passphrase_locks(app, listing.endpoint))
			col = area_printf(row, col, 0, app_theme(app)->warning, "%s is locked  ",
			                  endpoint_text(listing.endpoint));
		else if (listing.error)
			col = area_printf(row, col, 0, app_theme(app)->danger,
			                  "%s cannot be listed  ", endpoint_text(listing.endpoint));
	}
	return col;
}

static void draw_heading(struct wall *wall, struct area row, bool focused)
{
	const struct theme *theme = app_theme(wall->view.app);
	int col = area_text(row, 1, 0, theme->heading, "WATCHING");
	col = area_printf(row, col, 0, theme->muted, " read-only  tile %zu of %zu  ",
	                  MIN(wall->selected + 1, wall->shown_count), wall->shown_count);
	size_t waiting = 0;
	for (size_t i = 0; i < wall->count; i++)
		waiting += view_attention(wall->tiles[i].view).state == ATTENTION_NEEDED;
	if (waiting > 0)
		col = area_printf(row, col, 0, theme->warning, "%s %zu waiting  ",
		                  theme_symbol(theme, SYMBOL_ATTENTION), waiting);
	size_t pages = (wall->shown_count + page_size(wall) - 1) / page_size(wall);
	if (pages > 1 && !wall->zoomed)
		col = area_printf(row, col, 0, theme->text, "page %zu/%zu  ",
		                  wall->selected / page_size(wall) + 1, pages);
	col = draw_unlisted_endpoints(wall->view.app, row, col);
	if (wall->typing && focused)
		line_editor_draw(
			&wall->filter,
			area_part(row, area_text(row, col, 0, theme->key, "/"), 0, row.cols, 1),
			theme->text, false);
	else if (wall->filter.text.length > 0)
		area_printf(row, col, 0, theme->accent, "/%s", line_editor_text(&wall->filter));
}

/* At the right of a title's row. Returns what is left of that. */
static struct area draw_change_counts(const struct view *view, struct area row)
{
	int left = row.cols / 2;
	struct area room = area_part(row, left, 0, row.cols - left - 2, 1);
	int start = follower_draw_counts(view->app, &view->subject.sandbox, room);
	if (start == room.cols)
		return row;
	area_text(row, left + start - 1, 0, (struct style){0}, " ");
	area_text(row, row.cols - 2, 0, (struct style){0}, " ");
	return area_part(row, 0, 0, left + start - 1, 1);
}

static void draw_tile(struct wall *wall, size_t shown_index, bool focused)
{
	const struct theme *theme = app_theme(wall->view.app);
	struct view *view =
		wall->writable ? wall->writable : wall->tiles[wall->shown[shown_index]].view;
	struct area area = tile_area(wall, shown_index);
	enum title_emphasis emphasis =
		shown_index == wall->selected ? TITLE_CURRENT_OF_MANY : TITLE_PLAIN;
	if (wall->zoomed)
		view_top(view)->type->draw(view_top(view), focused);
	else
		session_view_draw_tile(view);
	title_draw_line(view, area_row(area, 0), emphasis);
	title_draw_text(view, draw_change_counts(view, area_row(area, 0)), emphasis);
	bool joins_above = area.y > tiles_area(wall).y &&
	                   grid_around(wall, shown_index).columns == wall->grid.columns;
	for (int row = 0; row < area.rows; row++) {
		unsigned sides = LINE_UP | LINE_DOWN;
		if (row == 0)
			sides = LINE_LEFT | (shown_index + 1 < page_end(wall) ? LINE_RIGHT : 0) |
			        (joins_above ? sides : LINE_DOWN);
		area_text(wall->view.area, area.x - wall->view.area.x + area.cols,
		          area.y - wall->view.area.y + row, theme->border,
		          theme_line(theme, sides));
	}
}

void grid_draw(struct view *view, bool focused)
{
	struct wall *wall = wall_of(view);
	if (wall->shown_count == 0)
		message_view_draw(
			view,
			&(struct message_view){
				.heading = wall->count > 0 ? "No tile matches."
		                                           : "Nothing is running yet.",
				.text = "New sessions and processes appear here by themselves.",
			});
	for (size_t i = page_start(wall); i < page_end(wall); i++) {
		if (!wall->as_list || i == wall->selected)
			draw_tile(wall, i, focused);
	}
	if (wall->as_list && !wall->zoomed)
		wall_list_draw(wall, tiles_area(wall), page_start(wall), page_end(wall));
	pacer_request_in(app_pacer(view->app), AGE_REFRESH_MS);
	if (wall->writable)
		draw_takeover_banner(wall, area_row(view->area, 0));
	else if (wall->answer)
		draw_answer_banner(wall, area_row(view->area, 0));
	else
		draw_heading(wall, area_row(view->area, 0), focused);
}
