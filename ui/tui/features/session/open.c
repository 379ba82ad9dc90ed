#include "tui/features/session/open.h"

#include "client/endpoints/endpoints.h"
#include "client/inventory/inventory.h"
#include "tui/core/app.h"
#include "tui/features/session/empty_view.h"
#include "tui/features/session/session.h"
#include "tui/features/session/starting.h"

static void open_split(struct app *app, struct view *view, enum split split)
{
	struct tab *tab = workspace_tab(app_workspace(app));
	if (layout_can_split(tab->layout, tab->focus, split)) {
		workspace_split(app_workspace(app), split, view);
		return;
	}
	notice_show(app, TONE_WARNING, "No room for another pane");
	view_destroy(view);
}

void open_view(struct app *app, struct view *view, enum placement placement)
{
	struct workspace *workspace = app_workspace(app);
	struct view *focused = workspace_focused(workspace);
	app_show_panes(app);
	if (focused &&
	    (placement == PLACE_HERE || app_options(app)->bare || view_is_empty(focused)))
		view_replace(focused, view);
	else if (!focused || placement == PLACE_TAB)
		workspace_add_tab(workspace, layout_create(workspace_add_pane(workspace, view)));
	else
		open_split(app, view, placement == PLACE_BESIDE ? SPLIT_BESIDE : SPLIT_BELOW);
}

static bool go_to(struct app *app, const struct job_ref *job)
{
	int pane = workspace_find(app_workspace(app), job);
	if (pane == NO_PANE)
		return false;
	app_go_to_pane(app, pane);
	return true;
}

void open_job(struct app *app, const struct job_ref *job, enum placement placement)
{
	if (!go_to(app, job))
		open_view(
			app,
			session_view_create(app, job, inventory_find_job(app_inventory(app), job)),
			placement);
}

void open_sandbox(struct app *app, const struct sandbox_ref *sandbox, enum placement placement)
{
	const struct view *focused = workspace_focused(app_workspace(app));
	struct start_plan plan = {.request.sandbox = *sandbox, .reuse = true};
	if (sandbox_ref_equals(&focused->subject.sandbox, sandbox))
		app_show_panes(app);
	else if (!go_to(app, &(struct job_ref){.sandbox = *sandbox}))
		open_view(app, starting_view_create(app, &plan), placement);
}

void open_shell(struct app *app, const struct job_ref *subject, const struct view *from,
                enum placement placement)
{
	struct start_plan plan = {.request.sandbox = subject->sandbox};
	start_plan_follow(&plan, from);
	open_view(app, starting_view_create(app, &plan), placement);
}

void open_again(struct app *app, const struct sandbox_ref *sandbox, const struct job *job)
{
	struct start_plan plan = {.request.sandbox = *sandbox};
	plan.request.job.name = job->name[0] ? job->name : NULL;
	plan.request.job.argv = strv_items(&job->command);
	plan.request.job.directory = job->cwd;
	open_view(app, starting_view_create(app, &plan), PLACE_HERE);
}

void open_default(struct app *app)
{
	struct start_plan plan = {
		.request = {.sandbox = sandbox_ref_make(LOCAL_ENDPOINT, "default"), .create = true},
		.reuse = true,
		.hints_at_project = true,
	};
	open_view(app, starting_view_create(app, &plan), PLACE_TAB);
}
