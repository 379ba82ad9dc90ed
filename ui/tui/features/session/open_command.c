#include "tui/features/session/open_command.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "base/paths.h"
#include "client/endpoints/endpoints.h"
#include "client/endpoints/url.h"
#include "tui/features/session/empty_view.h"
#include "tui/features/session/starting.h"
#include "tui/layout/geometry.h"

enum {
	NAME_STEM_LENGTH = 32
};

const struct flag new_pane_flags[] = {
	{"size", 0, "N|N%", "of the new pane, in cells or as a share"},
	{"sandbox", 0, "SANDBOX", "where its session runs"},
	{"name", 0, "NAME", "of its session; one that is running is shown, not started"},
	{"cwd", 0, "DIR", "where its session starts"},
	{0},
};

/* The size for the new pane, or 0 for half. False after a refusal. */
static bool measure(struct command_run *run, enum split split, int *cells)
{
	struct tab *tab = workspace_tab(app_workspace(run->app));
	const char *size = arguments_value(&run->arguments, "size");
	bool is_share = size && size[strlen(size) - 1] == '%';
	uint64_t number = 0;
	if (size && !(parse_number((struct span){size, strlen(size) - is_share},
	                           is_share ? 99 : JOB_MAX_SIZE, &number) &&
	              number > 0)) {
		run_refuse(run, "--size cannot be \"%s\": give cells, or a share such as 30%%",
		           size);
		return false;
	}
	if (!layout_can_split(tab->layout, tab->focus, split)) {
		run_refuse(run, "No room for another pane");
		return false;
	}
	const struct layout *leaf = layout_find(tab->layout, tab->focus);
	int room = layout_extent(leaf, split) - split_gap(split);
	int least = layout_minimum(leaf, split);
	int wanted = is_share ? (room * (int)number + 49) / 100 : (int)number;
	*cells = size ? MAX(least, MIN(wanted, room - least)) : 0;
	return true;
}

/* A layout finds its sessions again by their names, so each needs one: its program's. */
static const char *name_in_layout(struct command_run *run)
{
	const char *const *argv = run->arguments.argv;
	char *stem = path_basename(argv ? argv[0] : "shell");
	struct error unfit;
	if (strlen(stem) > NAME_STEM_LENGTH || !job_name_check(stem, &unfit))
		xstrset(&stem, "pane");
	const char *name = run_format(run, "%s", stem);
	for (int number = 2; strv_contains(&run->origin->names, name); number++)
		name = run_format(run, "%s-%d", stem, number);
	strv_push(&run->origin->names, name);
	free(stem);
	return name;
}

static struct start_plan make_plan(struct command_run *run)
{
	const struct arguments *arguments = &run->arguments;
	const struct start_request *home = run->origin ? run->origin->home : NULL;
	struct start_plan plan = {.request.sandbox = run->subject.sandbox};
	if (home && !arguments_has(arguments, "sandbox") && !arguments_has(arguments, "target"))
		plan.request = run->origin->started.count == 0
		                       ? *home
		                       : (struct start_request){home->sandbox, home->create};
	else if (!plan.request.sandbox.name[0] ||
	         client_limitation(app_client(run->app), &plan.request.sandbox))
		plan.request = (struct start_request){sandbox_ref_make(LOCAL_ENDPOINT, "default"),
		                                      .create = true};
	struct job_options *job = &plan.request.job;
	job->argv = arguments->argv;
	job->name = arguments_value(arguments, "name");
	job->directory = arguments_value(arguments, "cwd");
	if (home && !job->name)
		job->name = name_in_layout(run);
	plan.reuse = job->name;
	if (!home && !job->directory && !plan.request.create)
		start_plan_follow(&plan, run->view);
	return plan;
}

static void on_opened(void *context, const struct error *error, const char *started_id)
{
	struct command_run *run = context;
	if (started_id && run->origin && run->origin->home)
		strv_push(&run->origin->started, started_id);
	run_done(run, error);
}

void open_by_command(struct command_run *run)
{
	struct workspace *workspace = app_workspace(run->app);
	enum split split = run->variant == PLACE_BESIDE ? SPLIT_BESIDE : SPLIT_BELOW;
	bool splits = run->variant != PLACE_TAB && !view_is_empty(workspace_focused(workspace));
	int cells = 0;
	if (splits && !measure(run, split, &cells))
		return;
	struct start_plan plan = make_plan(run);
	const struct job_options *job = &plan.request.job;
	struct error error;
	if (job->name && !job_name_check(job->name, &error)) {
		run_fail(run, &error);
		return;
	}
	if (job->argv && !job->argv[0][0]) {
		run_refuse(run, "The program's name is empty");
		return;
	}
	struct view *view = starting_view_create(run->app, &plan);
	if (run->awaited)
		starting_view_await(view, run->scope, on_opened, run_wait(run, NULL));
	struct tab *tab = workspace_tab(workspace);
	int before = tab->focus;
	int room = layout_extent(layout_find(tab->layout, before), split) - split_gap(split);
	open_view(run->app, view, run->variant);
	if (cells > 0) {
		layout_find(tab->layout, before)->weight = room - cells;
		layout_find(tab->layout, tab->focus)->weight = cells;
	}
}
