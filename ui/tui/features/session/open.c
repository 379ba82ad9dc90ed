#include "tui/features/session/open.h"

#include "client/endpoints/endpoints.h"
#include "client/inventory/inventory.h"
#include "tui/core/app.h"
#include "tui/features/rewind/rewind.h"
#include "tui/features/session/empty_view.h"
#include "tui/features/session/session.h"
#include "tui/features/session/starting.h"
#include "tui/features/wall/wall.h"

static void open_split(struct app *app, struct view *view, enum split split)
{
	struct tab *tab = workspace_tab(&app->workspace);
	if (layout_can_split(tab->layout, tab->focus, split)) {
		workspace_split(&app->workspace, split, view);
		return;
	}
	notice_show(app, TONE_WARNING, "No room for another pane");
	view_destroy(view);
}

void open_view(struct app *app, struct view *view, enum placement placement)
{
	struct workspace *workspace = &app->workspace;
	struct view *focused = workspace_focused(workspace);
	app_show_panes(app);
	if (focused && (placement == PLACE_HERE || app->options.bare || view_is_vacant(focused)))
		view_replace(focused, view);
	else if (!focused || placement == PLACE_TAB)
		workspace_add_tab(workspace, layout_create(workspace_add_pane(workspace, view)));
	else
		open_split(app, view, placement == PLACE_BESIDE ? SPLIT_BESIDE : SPLIT_BELOW);
}

static bool go_to(struct app *app, const struct job_ref *job)
{
	int pane = workspace_find(&app->workspace, job);
	if (pane == NO_PANE)
		return false;
	workspace_focus(&app->workspace, pane);
	app_show_panes(app);
	return true;
}

void open_job(struct app *app, const struct job_ref *job, enum placement placement)
{
	if (!go_to(app, job))
		open_view(app,
		          session_view_create(app, job, inventory_find_job(app->inventory, job)),
		          placement);
}

void open_sandbox(struct app *app, const struct sandbox_ref *sandbox, enum placement placement)
{
	const struct view *focused = workspace_focused(&app->workspace);
	struct start_plan plan = {.request.sandbox = *sandbox, .reuse = true};
	if (sandbox_ref_equals(&focused->subject.sandbox, sandbox))
		app_show_panes(app);
	else if (!go_to(app, &(struct job_ref){.sandbox = *sandbox}))
		open_view(app, starting_view_create(app, &plan), placement);
}

void open_shell(struct app *app, enum placement placement)
{
	const struct view *from = app_subject_view(app);
	struct start_plan plan = {.request.sandbox = from->subject.sandbox};
	if (from->attachment) {
		plan.sibling = from->subject.id;
		plan.request.job.directory = view_directory(from);
	}
	open_view(app, starting_view_create(app, &plan), placement);
}

void open_default(struct app *app)
{
	struct start_plan plan = {
		.request = {.sandbox = sandbox_ref_make(LOCAL_ENDPOINT, "default"), .create = true},
		.reuse = true,
	};
	open_view(app, starting_view_create(app, &plan), PLACE_TAB);
}

void open_first(struct app *app)
{
	const struct tui_options *options = &app->options;
	if (options->watch) {
		wall_open(app);
	} else if (options->play) {
		open_view(app, rewind_create_playback(app, options->play), PLACE_TAB);
	} else if (options->attach) {
		open_job(app, options->attach, PLACE_TAB);
	} else if (options->start) {
		struct start_plan plan = {.request = *options->start, .essential = true};
		open_view(app, starting_view_create(app, &plan), PLACE_TAB);
	} else if (app->workspace.pane_count == 0) {
		open_default(app);
	}
}

void open_vacancy(struct app *app)
{
	struct workspace *workspace = &app->workspace;
	int pane = workspace_add_pane(workspace, vacant_view_create(app));
	workspace_add_tab(workspace, layout_create(pane));
	if (app->options.bare)
		app_leave(app);
}
