#include "tui/shell/compose.h"

#include <stdio.h>
#include <sys/param.h>

#include "client/attachment/attachment.h"
#include "client/core/client.h"
#include "tui/core/app.h"
#include "tui/core/modal.h"
#include "tui/core/pacer.h"
#include "tui/features/session/empty_view.h"
#include "tui/shell/features.h"
#include "tui/shell/panes.h"
#include "tui/shell/router.h"
#include "tui/shell/status_line.h"

enum {
	PANEL_MIN_COLS = 20, /* these two include its border */
	PANEL_MAX_COLS = 32,
	STATUS_FROM_ROWS = 4,
	EXPOSURE_MS = 5000,
};

static bool docks_panel(struct app *app, int cols)
{
	if (app_options(app)->bare || app_screen(app)->discreet ||
	    app_screen(app)->panel_choice == PANEL_HIDDEN)
		return false;
	if (app_screen(app)->panel_choice == PANEL_SHOWN)
		return cols >= 2 * PANEL_MIN_COLS;
	const struct config *config = client_config(app_client(app));
	return config->sidebar && cols >= MAX(config->sidebar_from, 2 * PANEL_MIN_COLS);
}

static struct regions divide(struct app *app, struct area screen)
{
	int status_rows = !app_options(app)->bare && screen.rows >= STATUS_FROM_ROWS;
	int panel_cols = MAX(PANEL_MIN_COLS, MIN(screen.cols / 5, PANEL_MAX_COLS));
	struct regions regions = {
		.main = area_part(screen, 0, 0, screen.cols, screen.rows - status_rows),
		.status = area_part(screen, 0, screen.rows - status_rows, screen.cols, status_rows),
		.panel_docked = docks_panel(app, screen.cols),
	};
	if (!regions.panel_docked && !app_screen(app)->panel_focused)
		panel_cols = 0;
	int panes_from = regions.panel_docked ? panel_cols : 0;
	regions.panel = area_part(regions.main, 0, 0, panel_cols, screen.rows);
	regions.panes = area_part(regions.main, panes_from, 0, screen.cols, screen.rows);
	return regions;
}

void compose_arrange(struct app *app)
{
	struct workspace *workspace = app_workspace(app);
	if (workspace->pane_count == 0) {
		workspace_add_tab(workspace, layout_create(workspace_add_pane(
						     workspace, empty_view_create(app))));
		if (app_options(app)->bare)
			app_leave(app);
	}
	app_screen(app)->regions = divide(app, canvas_area(tty_canvas(app_tty(app))));
	for (size_t i = 0; i < workspace->pane_count; i++)
		view_hide(workspace->panes[i].view);
	view_hide(app_screen(app)->panel);
	view_place(app_screen(app)->overlay, app_screen(app)->regions.main);
	if (app_opaque_overlay(app))
		return;
	panes_arrange(app);
	if (app_screen(app)->regions.panel.cols > 0)
		view_place(app_screen(app)->panel, app_screen(app)->regions.panel);
}

static void draw_views(struct app *app)
{
	const struct view *focused = modal_top(app) ? NULL : app_focused_view(app);
	struct view *overlay = app_opaque_overlay(app);
	if (!overlay) {
		panes_draw(app, focused);
		if (app_screen(app)->panel->visible)
			app_screen(app)->panel->type->draw(app_screen(app)->panel,
			                                   focused == app_screen(app)->panel);
		overlay = app_screen(app)->overlay;
	}
	for (; overlay; overlay = overlay->above)
		overlay->type->draw(overlay, focused == overlay);
}

/* A bare pane has no title row to carry this label, so it is laid over a corner for a while. */
static void draw_exposure(struct app *app)
{
	const char *exposure = view_exposure(workspace_focused(app_workspace(app)));
	uint64_t open_ms = app_now(app) - app_screen(app)->opened_ms;
	if (!exposure || open_ms >= EXPOSURE_MS)
		return;
	area_text_right(app_screen(app)->regions.main, 0, app_theme(app)->badge_warning, exposure);
	pacer_request_in(app_pacer(app), EXPOSURE_MS - open_ms);
}

static void update_reports(struct app *app)
{
	struct tty_reports reports = {.mouse = app_screen(app)->mouse};
	const struct view *view = app_focused_view(app);
	if (view->attachment && !modal_top(app) && !app_options(app)->read_only) {
		const struct terminal_modes *modes =
			terminal_modes(attachment_terminal(view->attachment));
		/* With our own use of the mouse off, a program that asks for it still gets it. */
		reports.mouse |= modes->mouse_tracking != MOUSE_TRACKING_OFF;
		reports.mouse_motion = modes->mouse_tracking == MOUSE_TRACKING_MOTION;
		reports.application_keypad = modes->application_keypad;
		reports.kitty_flags = modes->kitty_flags;
	}
	/* Only then does a plain letter come with its place on the keyboard. */
	if (router_awaits_command(app))
		reports.kitty_flags |= KITTY_REPORT_ALL_KEYS;
	tty_set_reports(app_tty(app), reports);
}

static void update_title(struct app *app)
{
	struct view *view = workspace_focused(app_workspace(app));
	struct view_label label = view_describe(view);
	const char *exposure = view_exposure(view);
	char title[2 * sizeof(label.title.text)];
	snprintf(title, sizeof(title), "%s%s%s%s%s", label.title.text, exposure ? ", " : "",
	         exposure ? exposure : "", label.detail ? ": " : "",
	         label.detail ? label.detail : "");
	tty_set_title(app_tty(app), title);
}

void compose_paint(struct app *app)
{
	canvas_clear(tty_canvas(app_tty(app)));
	draw_views(app);
	if (app_options(app)->bare)
		draw_exposure(app);
	status_line_draw(app);
	for (const struct feature *const *each = features; *each; each++) {
		if ((*each)->draw)
			(*each)->draw(app, canvas_area(tty_canvas(app_tty(app))));
	}
	struct modal *modal = modal_top(app);
	if (modal)
		dialog_draw(modal->dialog, app_screen(app)->regions.main, app_theme(app));
	if (router_awaits_command(app))
		status_line_draw_commands(app);
	update_reports(app);
	update_title(app);
	tty_present(app_tty(app));
}
