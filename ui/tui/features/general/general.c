/* Commands about dunemux itself: the mouse, the config, and the outer terminal. */
#include "client/core/client.h"
#include "tui/core/run.h"

static void toggle_mouse(struct command_run *run)
{
	struct app *app = run->app;
	app_screen(app)->mouse = !app_screen(app)->mouse;
	notice_show(app, TONE_PLAIN, "The mouse is now %s's",
	            app_screen(app)->mouse ? "dunemux" : "your terminal");
}

static void reload(struct command_run *run)
{
	struct app *app = run->app;
	struct config *config = config_load(app_options(app)->config_path);
	client_replace_config(app_client(app), config);
	notice_show(app, TONE_GOOD, "Reloaded %s", config->path);
	app_apply_config(app);
}

static void redraw(struct command_run *run)
{
	tty_invalidate(app_tty(run->app));
}

static void suspend(struct command_run *run)
{
	tty_suspend(app_tty(run->app));
}

static const struct command commands[] = {
	{"toggle-mouse", "m", "Turn the mouse off or on", toggle_mouse},
	{"reload-config", "R", "Reload the config", reload, .synonyms = "source-file"},
	{"redraw", "C-l", "Redraw the screen", redraw},
	{"suspend", "C-z", "Suspend dunemux", suspend},
};

static const struct command_table table = {"General", commands, COUNT_OF(commands)};

const struct feature general_feature = {.tables = {&table}};
