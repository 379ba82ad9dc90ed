/* Commands that split, close and go to panes. */
#include "base/units.h"
#include "tui/core/run.h"
#include "tui/features/session/open_command.h"
#include "tui/features/session/session.h"
#include "tui/layout/geometry.h"

static void focus_toward(struct command_run *run)
{
	struct app *app = run->app;
	const struct tab *tab = workspace_tab(app_workspace(app));
	if (app_screen(app)->panel_focused)
		app_go_to_pane(app, tab->focus);
	else
		app_go_to_pane(app, layout_neighbour(tab->layout, tab->focus, run->variant));
}

static void focus_next(struct command_run *run)
{
	const struct tab *tab = workspace_tab(app_workspace(run->app));
	app_go_to_pane(run->app, layout_pane_after(tab->layout, tab->focus, run->variant));
}

static void focus_last(struct command_run *run)
{
	const struct tab *tab = workspace_tab(app_workspace(run->app));
	if (tab->previous_focus != NO_PANE)
		app_go_to_pane(run->app, tab->previous_focus);
}

/* With --target, the pane has the focus by now. */
static void select_pane(struct command_run *run)
{
	if (arguments_has(&run->arguments, "target") && run->arguments.operand_count == 0)
		return;
	struct pane_list panes = layout_panes(workspace_tab(app_workspace(run->app))->layout);
	int index = run_ask_index(run, &(struct prompt_spec){"Go to a pane", "Its number:"}, "pane",
	                          (size_t)panes.count);
	if (index >= 0)
		app_go_to_pane(run->app, panes.ids[index]);
}

static void zoom(struct command_run *run)
{
	struct tab *tab = workspace_tab(app_workspace(run->app));
	tab->zoomed = !tab->zoomed;
}

static void close_pane(struct command_run *run)
{
	struct app *app = run->app;
	view_close(app_screen(app)->overlay ? view_top(app_screen(app)->overlay)
	                                    : workspace_focused(app_workspace(app)));
}

static void revive(struct command_run *run)
{
	if (run->view->type == &session_view_type)
		session_view_revive(run->view);
}

static void pan(struct command_run *run)
{
	if (run->view->type == &session_view_type)
		session_view_pan(run->view, run->variant);
}

enum {
	ARRANGES = ACTS_ON_PANE | FITS_PROJECTS,
	NEW_PANE = NEEDS_WRITING | NEEDS_WORKSPACE | NEEDS_SANDBOX | ARRANGES,
};

static const struct command commands[] = {
	{"split-beside", "% |", "Split beside, with a new shell", open_by_command, PLACE_BESIDE,
         NEW_PANE, "split", .synonyms = "split-window -h", .takes_argv = true,
         .flags = new_pane_flags},
	{"split-below", "\" -", "Split below, with a new shell", open_by_command, PLACE_BELOW,
         NEW_PANE, "split below", .synonyms = "split-window -v", .takes_argv = true,
         .flags = new_pane_flags},
	{"close-pane", "x", "Close the pane; its session runs on", close_pane, 0, ACTS_ON_PANE,
         "close", .synonyms = "kill-pane"},
	{"zoom", "z", "Zoom the pane, or end the zoom", zoom, 0, NEEDS_PANES | ARRANGES, "zoom"},
	{"next-pane", "o", "Go to the next pane", focus_next, 1, NEEDS_PANES | FITS_PROJECTS,
         "next pane"},
	{"last-pane", ";", "Go back to the last pane", focus_last, 0, NEEDS_PANES | FITS_PROJECTS},
	{"select-pane", NULL, "Go to a pane by its number", select_pane, 0, ARRANGES,
         .operands = "[N]", .max_operands = 1},
	{"focus-left", "Left", "Go to the pane on the left", focus_toward, DIRECTION_LEFT,
         FITS_PROJECTS},
	{"focus-right", "Right", "Go to the pane on the right", focus_toward, DIRECTION_RIGHT,
         FITS_PROJECTS},
	{"focus-up", "Up", "Go to the pane above", focus_toward, DIRECTION_UP, FITS_PROJECTS},
	{"focus-down", "Down", "Go to the pane below", focus_toward, DIRECTION_DOWN, FITS_PROJECTS},
	{"revive", "Enter", "Reconnect now, or replace an ended session", revive, 0, NEEDS_TERMINAL,
         .synonyms = "respawn-pane"},
	{"pan-left", "S-Left", "Pan left over a larger screen", pan, DIRECTION_LEFT, NEEDS_TERMINAL,
         .repeats = true},
	{"pan-right", "S-Right", "Pan right", pan, DIRECTION_RIGHT, NEEDS_TERMINAL,
         .repeats = true},
	{"pan-up", "S-Up", "Pan up", pan, DIRECTION_UP, NEEDS_TERMINAL, .repeats = true},
	{"pan-down", "S-Down", "Pan down", pan, DIRECTION_DOWN, NEEDS_TERMINAL, .repeats = true},
};

static const struct command_table table = {"Panes", commands, COUNT_OF(commands)};

const struct feature panes_feature = {.tables = {&table}};
