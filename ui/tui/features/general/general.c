#include "tui/core/app.h"
#include "tui/core/groups.h"
#include "tui/core/settings.h"
#include "tui/features/detach/detach.h"
#include "tui/features/help/help.h"
#include "tui/features/palette/palette.h"

static void help(struct app *app, int unused)
{
	help_open(app);
}

static void palette(struct app *app, int unused)
{
	palette_open(app);
}

static void detach(struct app *app, int unused)
{
	detach_begin(app);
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
	notice_show(app, TONE_PLAIN, "The mouse is now %s's",
	            app->mouse ? "dunemux" : "your terminal");
}

static void reload(struct app *app, int unused)
{
	app_settings_reload(app);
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
	{"focus-sidebar", "s", "Go to the side panes", focus_sidebar, .needs = NEEDS_WORKSPACE,
         .hint = "sandboxes"},
	{"toggle-sidebar", "b", "Hide or show the side panes", toggle_sidebar,
         .needs = NEEDS_WORKSPACE},
	{"toggle-mouse", "m", "Turn the mouse off or on", toggle_mouse},
	{"reload-config", "R", "Reload the config", reload},
	{"redraw", "C-l", "Redraw the screen", redraw},
	{"suspend", "C-z", "Suspend dunemux", suspend},
};

const struct action_group general_actions = {"General", actions, COUNT_OF(actions)};
