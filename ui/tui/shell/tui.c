#include "tui/shell/tui.h"

#include "client/core/client.h"
#include "client/endpoints/url.h"
#include "loop/loop.h"
#include "tui/features/rewind/rewind.h"
#include "tui/features/session/open.h"
#include "tui/features/session/starting.h"
#include "tui/features/wall/wall.h"
#include "tui/shell/compose.h"
#include "tui/shell/exit_summary.h"
#include "tui/shell/features.h"
#include "tui/shell/layout_file.h"
#include "tui/shell/router.h"
#include "tui/shell/saver.h"
#include "tui/widgets/list_view.h"

struct keymap *tui_keymap_create(void)
{
	struct keymap *keymap = keymap_create();
	for (const struct feature *const *each = features; *each; each++) {
		for (size_t i = 0; i < COUNT_OF((*each)->tables) && (*each)->tables[i]; i++)
			keymap_add_table(keymap, (*each)->tables[i]);
	}
	keymap_add_table(keymap, &list_keys);
	return keymap;
}

/* What the options ask for; or the default sandbox, if nothing was restored. */
static void open_first(struct app *app)
{
	const struct tui_options *options = app_options(app);
	bool shows_project = options->project &&
	                     workspace_find(app_workspace(app),
	                                    &(struct job_ref){options->project_sandbox}) != NO_PANE;
	if (options->layout && (options->layout_is_due || !shows_project)) {
		layout_bring_up(app);
	} else if (options->attach && shows_project) {
		return;
	} else if (options->watch) {
		wall_open(app);
	} else if (options->play) {
		open_view(app, rewind_create_playback(app, options->play), PLACE_TAB);
	} else if (options->attach) {
		open_job(app, options->attach, PLACE_TAB);
	} else if (options->start) {
		struct start_plan plan = {.request = *options->start, .essential = true};
		open_view(app, starting_view_create(app, &plan), PLACE_TAB);
	} else if (app_workspace(app)->pane_count == 0) {
		open_default(app);
	}
}

struct app *tui_open(const struct tui_options *options, struct error *error)
{
	static const struct app_shell shell = {features, tui_keymap_create, router_input,
	                                       compose_arrange, compose_paint};
	struct app *app = app_create(options, &shell, error);
	if (!app)
		return NULL;
	/* A URL may hold a secret, and is of no use to a later run. */
	bool by_url =
		options->attach && client_limitation(options->client, &options->attach->sandbox);
	bool by_file = options->layout && !options->project;
	if (!options->bare && !options->read_only && !options->watch && !by_url && !by_file)
		saver_restore(app);
	if (by_url)
		app_screen(app)->panel_choice = PANEL_HIDDEN;
	open_first(app);
	app_settle(app);
	return app;
}

bool tui_conclude(struct app *app, struct buffer *summary, struct error *error)
{
	if (!app_conclude(app, error))
		return false;
	exit_summary_compose(app, summary);
	return true;
}

bool tui_run(const struct tui_options *options, struct buffer *summary, struct error *error)
{
	struct app *app = tui_open(options, error);
	if (!app)
		return false;
	loop_run(client_loop(options->client));
	bool succeeded = tui_conclude(app, summary, error);
	app_destroy(app);
	return succeeded;
}
