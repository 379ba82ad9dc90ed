/* Commands about dunemux itself: the mouse, the config, and the outer terminal. */
#include <stdlib.h>

#include "client/core/client.h"
#include "loop/work.h"
#include "tui/core/run.h"

static void toggle_mouse(struct command_run *run)
{
	struct app *app = run->app;
	app_screen(app)->mouse = !app_screen(app)->mouse;
	notice_show(app, TONE_PLAIN, "The mouse is now %s's",
	            app_screen(app)->mouse ? "dunemux" : "your terminal");
}

struct config_job {
	char *path;
	struct config *config;
};

static void load_config(void *context, const struct work *work)
{
	struct config_job *job = context;
	job->config = config_load(job->path);
}

static void on_loaded(void *context, void *finished)
{
	struct command_run *run = context;
	struct config_job *job = finished;
	client_replace_config(app_client(run->app), job->config);
	notice_show(run->app, TONE_GOOD, "Reloaded %s", job->config->path);
	job->config = NULL;
	app_apply_config(run->app);
	run_done(run, NULL);
}

static void release(void *context)
{
	struct config_job *job = context;
	config_destroy(job->config);
	free(job->path);
	free(job);
}

static void reload(struct command_run *run)
{
	static const struct work_type type = {load_config, on_loaded, release};
	struct config_job *job = xcalloc(1, sizeof(*job));
	job->path = xstrdup(app_options(run->app)->config_path);
	work_start(run->scope, &type, job, run_wait(run, NULL));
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
