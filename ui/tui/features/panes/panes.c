#include "tui/core/app.h"
#include "tui/core/groups.h"
#include "tui/features/session/open.h"
#include "tui/features/session/session.h"
#include "tui/layout/geometry.h"

static void split(struct app *app, int placement)
{
	open_shell(app, placement);
}

static void go_to(struct app *app, int pane)
{
	workspace_focus(&app->workspace, pane);
	app_show_panes(app);
}

static void focus_toward(struct app *app, int direction)
{
	const struct tab *tab = workspace_tab(&app->workspace);
	if (app->sidebar_focused)
		go_to(app, tab->focus);
	else
		go_to(app, layout_neighbour(tab->layout, tab->focus, direction));
}

static void focus_next(struct app *app, int step)
{
	const struct tab *tab = workspace_tab(&app->workspace);
	go_to(app, layout_pane_after(tab->layout, tab->focus, step));
}

static void focus_last(struct app *app, int unused)
{
	const struct tab *tab = workspace_tab(&app->workspace);
	if (tab->previous_focus != NO_PANE)
		go_to(app, tab->previous_focus);
}

static void zoom(struct app *app, int unused)
{
	struct tab *tab = workspace_tab(&app->workspace);
	tab->zoomed = !tab->zoomed;
}

static void close_pane(struct app *app, int unused)
{
	view_close(app->cover ? view_top(app->cover) : workspace_focused(&app->workspace));
}

static struct view *focused_session(struct app *app)
{
	struct view *view = app_subject_view(app);
	return view->type == &session_view_type ? view : NULL;
}

static void revive(struct app *app, int unused)
{
	if (focused_session(app))
		session_view_revive(focused_session(app));
}

static void pan(struct app *app, int direction)
{
	if (focused_session(app))
		session_view_pan(focused_session(app), direction);
}

enum {
	NEW_PANE = NEEDS_WRITING | NEEDS_WORKSPACE | NEEDS_SANDBOX
};

static const struct action actions[] = {
	{"split-beside", "% |", "Split beside, with a new shell", split, PLACE_BESIDE, NEW_PANE,
         "split"},
	{"split-below", "\" -", "Split below, with a new shell", split, PLACE_BELOW, NEW_PANE,
         "split below"},
	{"close-pane", "x", "Close the pane; its session runs on", close_pane, .hint = "close"},
	{"zoom", "z", "Zoom the pane, or end the zoom", zoom, 0, NEEDS_PANES, "zoom"},
	{"next-pane", "o", "Go to the next pane", focus_next, 1, NEEDS_PANES, "next pane"},
	{"last-pane", ";", "Go back to the last pane", focus_last, 0, NEEDS_PANES},
	{"focus-left", "Left", "Go to the pane on the left", focus_toward, DIRECTION_LEFT},
	{"focus-right", "Right", "Go to the pane on the right", focus_toward, DIRECTION_RIGHT},
	{"focus-up", "Up", "Go to the pane above", focus_toward, DIRECTION_UP},
	{"focus-down", "Down", "Go to the pane below", focus_toward, DIRECTION_DOWN},
	{"revive", "Enter", "Reconnect now, or replace an ended session", revive, 0,
         NEEDS_TERMINAL},
	{"pan-left", "S-Left", "Pan left over a larger screen", pan, DIRECTION_LEFT, NEEDS_TERMINAL,
         .repeats = true},
	{"pan-right", "S-Right", "Pan right", pan, DIRECTION_RIGHT, NEEDS_TERMINAL,
         .repeats = true},
	{"pan-up", "S-Up", "Pan up", pan, DIRECTION_UP, NEEDS_TERMINAL, .repeats = true},
	{"pan-down", "S-Down", "Pan down", pan, DIRECTION_DOWN, NEEDS_TERMINAL, .repeats = true},
};

const struct action_group pane_actions = {"Panes", actions, COUNT_OF(actions)};
