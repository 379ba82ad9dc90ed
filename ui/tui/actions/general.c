#include <stdlib.h>

#include "client/transfer/queue.h"
#include "tui/actions/groups.h"
#include "tui/actions/palette.h"
#include "tui/app/app.h"
#include "tui/app/modal.h"
#include "tui/app/settings.h"
#include "tui/views/help.h"

static void help(struct app *app, int unused)
{
	help_open(app);
}

static void palette(struct app *app, int unused)
{
	palette_open(app);
}

static bool leave_anyway(struct modal *modal)
{
	app_leave(modal->app);
	return true;
}

static void detach(struct app *app, int unused)
{
	size_t unfinished = transfer_queue_unfinished(app->transfers);
	if (unfinished == 0) {
		app_leave(app);
		return;
	}
	char *message = xasprintf("%zu transfer%s would be cut short. No file is left half written.",
	                          unfinished, unfinished == 1 ? "" : "s");
	struct confirm_spec question = {"Detach now?", message, "Detach", .dangerous = true};
	modal_open(app, confirm_create(&question), leave_anyway);
	free(message);
}

static void focus_sidebar(struct app *app, int unused)
{
	bool focused = app->sidebar_focused;
	app_show_panes(app);
	app->sidebar_focused = !focused;
}

static void toggle_sidebar(struct app *app, int unused)
{
	app->sidebar_choice = app->regions.sidebar_docked ? SIDEBAR_HIDDEN : SIDEBAR_SHOWN;
	app->sidebar_focused = false;
}

static void toggle_mouse(struct app *app, int unused)
{
	app->mouse = !app->mouse;
	notice_show(app, TONE_PLAIN, "The mouse is now %s's", app->mouse ? "dunemux" : "your terminal");
}

static void reload(struct app *app, int unused)
{
	settings_reload(app);
}

static void redraw(struct app *app, int unused)
{
	tty_invalidate(app->tty);
}

static void suspend(struct app *app, int unused)
{
	tty_suspend(app->tty);
}

static const struct action actions[] = {
	{"help", "?", "Show the keys", help, .hint = "help"},
	{"palette", ":", "Find a command, sandbox or session", palette, .hint = "commands"},
	{"detach", "d", "Detach, leaving every session running", detach, .hint = "detach"},
	{"focus-sidebar", "s", "Go to the side panes", focus_sidebar, .needs = NEEDS_WORKSPACE, .hint = "sandboxes"},
	{"toggle-sidebar", "b", "Hide or show the side panes", toggle_sidebar, .needs = NEEDS_WORKSPACE},
	{"toggle-mouse", "m", "Turn the mouse off or on", toggle_mouse},
	{"reload-config", "R", "Reload the config", reload},
	{"redraw", "C-l", "Redraw the screen", redraw},
	{"suspend", "C-z", "Suspend dunemux", suspend},
};

const struct action_group general_actions = {"General", actions, COUNT_OF(actions)};
