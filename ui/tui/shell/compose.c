#include "tui/shell/compose.h"

#include <stdio.h>
#include <sys/param.h>

#include "client/attachment/attachment.h"
#include "client/core/client.h"
#include "tui/core/app.h"
#include "tui/core/modal.h"
#include "tui/core/pacer.h"
#include "tui/features/broadcast/broadcast.h"
#include "tui/shell/panes.h"
#include "tui/shell/router.h"
#include "tui/shell/status_line.h"

enum {
	SIDEBAR_FROM_COLS = 80,
	SIDEBAR_MIN_COLS = 20, /* these two include its border */
	SIDEBAR_MAX_COLS = 32,
	STATUS_FROM_ROWS = 4,
	EXPOSURE_MS = 5000,
};

static bool docks_sidebar(const struct app *app, int cols)
{
	if (app->options.bare || app->presenting || app->sidebar_choice == SIDEBAR_HIDDEN)
		return false;
	if (app->sidebar_choice == SIDEBAR_SHOWN)
		return cols >= 2 * SIDEBAR_MIN_COLS;
	return client_config(app->client)->sidebar && cols >= SIDEBAR_FROM_COLS;
}

static struct regions divide(const struct app *app, struct area screen)
{
	int status_rows = !app->options.bare && screen.rows >= STATUS_FROM_ROWS;
	int sidebar_cols = MAX(SIDEBAR_MIN_COLS, MIN(screen.cols / 5, SIDEBAR_MAX_COLS));
	struct regions regions = {
		.main = area_part(screen, 0, 0, screen.cols, screen.rows - status_rows),
		.status = area_part(screen, 0, screen.rows - status_rows, screen.cols, status_rows),
		.sidebar_docked = docks_sidebar(app, screen.cols),
	};
	if (!regions.sidebar_docked && !app->sidebar_focused)
		sidebar_cols = 0;
	int panes_from = regions.sidebar_docked ? sidebar_cols : 0;
	regions.sidebar = area_part(regions.main, 0, 0, sidebar_cols, screen.rows);
	regions.panes = area_part(regions.main, panes_from, 0, screen.cols, screen.rows);
	return regions;
}

void screen_arrange(struct app *app)
{
	app->regions = divide(app, canvas_area(tty_canvas(app->tty)));
	for (size_t i = 0; i < app->workspace.pane_count; i++)
		view_hide(app->workspace.panes[i].view);
	view_hide(app->sidebar);
	view_place(app->cover, app->regions.main);
	if (app_opaque_cover(app))
		return;
	panes_arrange(app);
	if (app->regions.sidebar.cols > 0)
		view_place(app->sidebar, app->regions.sidebar);
}

static void draw_views(struct app *app)
{
	const struct view *focused = modal_top(app) ? NULL : app_focused_view(app);
	struct view *cover = app_opaque_cover(app);
	if (!cover) {
		panes_draw(app, focused);
		if (app->sidebar->visible)
			app->sidebar->type->draw(app->sidebar, focused == app->sidebar);
		cover = app->cover;
	}
	for (; cover; cover = cover->above)
		cover->type->draw(cover, focused == cover);
}

/* A bare pane has no title row to carry this label, so it is laid over a corner for a while. */
static void draw_exposure(struct app *app)
{
	const char *exposure = view_exposure(workspace_focused(&app->workspace));
	uint64_t open_ms = app_now(app) - app->opened_ms;
	if (!exposure || open_ms >= EXPOSURE_MS)
		return;
	area_text_right(app->regions.main, 0, app->theme.badge_warning, exposure);
	pacer_request_in(app->pacer, EXPOSURE_MS - open_ms);
}

static void update_reports(struct app *app)
{
	struct tty_reports reports = {.mouse = app->mouse};
	const struct view *view = app_focused_view(app);
	if (view->attachment && !modal_top(app) && !app->options.read_only) {
		const struct terminal_modes *modes =
			terminal_modes(attachment_terminal(view->attachment));
		/* With our own use of the mouse off, a program that asks for it still gets it. */
		reports.mouse |= modes->mouse_tracking != MOUSE_TRACKING_OFF;
		reports.mouse_motion = modes->mouse_tracking == MOUSE_TRACKING_MOTION;
		reports.kitty_flags = modes->kitty_flags;
	}
	tty_set_reports(app->tty, reports);
}

static void update_title(struct app *app)
{
	struct view *view = workspace_focused(&app->workspace);
	struct view_label label = view_describe(view);
	const char *exposure = view_exposure(view);
	char title[2 * sizeof(label.title.text)];
	snprintf(title, sizeof(title), "%s%s%s%s%s", label.title.text, exposure ? ", " : "",
	         exposure ? exposure : "", label.detail ? ": " : "",
	         label.detail ? label.detail : "");
	tty_set_title(app->tty, title);
}

void screen_paint(struct app *app)
{
	canvas_clear(tty_canvas(app->tty));
	draw_views(app);
	if (app->options.bare)
		draw_exposure(app);
	status_line_draw(app);
	if (app->broadcast)
		broadcast_draw(app->broadcast, canvas_area(tty_canvas(app->tty)));
	struct modal *modal = modal_top(app);
	if (modal)
		dialog_draw(modal->dialog, app->regions.main, &app->theme);
	if (router_awaits_command(app->router))
		status_line_draw_commands(app);
	update_reports(app);
	update_title(app);
	tty_present(app->tty);
}
