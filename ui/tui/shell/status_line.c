#include "tui/shell/status_line.h"

#include <sys/param.h>

#include "tui/core/run.h"
#include "tui/shell/status_items.h"
#include "tui/shell/tab_strip.h"

enum {
	COMMAND_ROWS = 3,
	STRAY_HINTS = 2, /* so few are not worth a row of their own */
};

static struct area inset(struct area area)
{
	return area_part(area, 1, 0, area.cols - 2, area.rows);
}

static struct area tabs_area(struct app *app)
{
	struct area status = app_screen(app)->regions.status;
	return area_part(status, 0, 0, status.cols / 2, 1);
}

static int help_hint_cols(struct app *app)
{
	return drawn_width(keymap_chord(app_keymap(app), "help").text) + drawn_width(" help ");
}

/* Against the right edge. Returns what is left of the row. */
static struct area draw_help_hint(struct app *app, struct area row)
{
	int cols = help_hint_cols(app);
	cols = cols <= row.cols ? cols : 0;
	struct chord chord = keymap_chord(app_keymap(app), "help");
	struct hint hint = {chord.text, "help"};
	hints_draw(area_part(row, row.cols - cols, 0, cols, 1), app_theme(app), &hint, 1);
	return area_part(row, 0, 0, row.cols - cols, 1);
}

/* Returns whether it had room for the notice. */
static bool draw_row(struct app *app, struct area row)
{
	area_fill(row, app_theme(app)->bar);
	struct view_label overlay = view_describe(app_opaque_overlay(app));
	int col = overlay.name.text[0]
	                  ? area_printf(row, 0, 0, app_theme(app)->badge, " %s ", overlay.name.text)
	                  : tab_strip_draw(app, tabs_area(app));
	row = area_part(row, col, 0, row.cols, 1);
	struct view *view = app_focused_view(app);
	struct hint_list hints;
	hints.count = 0;
	if (view->type->hints)
		view->type->hints(view, &hints);
	if (hints.count == 0)
		return status_items_draw(app, inset(draw_help_hint(app, row)));
	hints_draw(inset(row), app_theme(app), hints.items, hints.count);
	return false;
}

void status_line_draw(struct app *app)
{
	const struct regions *regions = &app_screen(app)->regions;
	bool has_row = regions->status.rows > 0;
	if ((has_row && draw_row(app, regions->status)) || !notice_current(app)->text)
		return;
	if (!has_row && notice_fits(notice_current(app), regions->main.cols))
		notice_draw_row(app, area_row(regions->main, regions->main.rows - 1));
	else
		notice_draw_box(app, regions->main);
}

void status_line_draw_commands(struct app *app)
{
	const struct keymap *keymap = app_keymap(app);
	struct hint_list hints = {0};
	for (const struct command *const *each = keymap_commands(keymap); *each; each++) {
		if ((*each)->hint && !command_obstacle(app, *each))
			hint_list_add(&hints, keymap_first_key(keymap, *each).text, (*each)->hint);
	}
	struct area screen = canvas_area(tty_canvas(app_tty(app)));
	int most_rows = MAX(1, MIN(COMMAND_ROWS, screen.rows / 4));
	size_t needed = hints.count - MIN(hints.count, STRAY_HINTS);
	int rows = MAX(1, MIN(hints_rows(screen.cols - 2, hints.items, needed), most_rows));
	struct area bar = area_part(screen, 0, screen.rows - rows, screen.cols, rows);
	area_fill(bar, app_theme(app)->bar);
	hints_draw(inset(bar), app_theme(app), hints.items, hints.count);
}

void status_line_point(struct app *app, const struct input_event *event)
{
	bool clicked = input_is_press(event, MOUSE_LEFT);
	size_t tab;
	if (input_is_press(event, MOUSE_WHEEL_UP)) {
		run_now(app, "previous-tab");
	} else if (input_is_press(event, MOUSE_WHEEL_DOWN)) {
		run_now(app, "next-tab");
	} else if (clicked && tab_strip_find(app, tabs_area(app), event->mouse.col, &tab)) {
		workspace_select(app_workspace(app), tab);
		app_show_panes(app);
	} else if (clicked &&
	           event->mouse.col >= app_screen(app)->regions.status.cols - help_hint_cols(app)) {
		run_now(app, "help");
	}
}
