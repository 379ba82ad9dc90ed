#include "tui/core/run.h"

#include "client/core/client.h"
#include "client/endpoints/url.h"
#include "tui/core/app.h"
#include "tui/core/groups.h"
#include "tui/features/presenting/teaching.h"
#include "tui/features/processes/processes.h"
#include "tui/features/rewind/rewind.h"
#include "tui/features/wall/wall.h"

static const struct action_group *const groups[] = {
	&general_actions,  &pane_actions,        &tab_actions,     &job_actions,
	&transfer_actions, &process_actions,     &sandbox_actions, &snapshot_actions,
	&endpoint_actions, &scrollback_actions,  &rewind_actions,  &wall_actions,
	&teaching_actions, &arrangement_actions,
};

const struct action_group *action_group_at(size_t index)
{
	return index < COUNT_OF(groups) ? groups[index] : NULL;
}

const struct action *action_at(size_t index)
{
	for (size_t i = 0; i < COUNT_OF(groups); i++) {
		if (index < groups[i]->count)
			return &groups[i]->actions[index];
		index -= groups[i]->count;
	}
	return NULL;
}

const struct action *action_named(const char *name)
{
	const struct action *action;
	for (size_t i = 0; (action = action_at(i)); i++) {
		if (text_equals(action->name, name))
			break;
	}
	return action;
}

static const char *endpoint_obstacle(struct app *app, const struct action *action,
                                     const struct sandbox_ref *sandbox)
{
	if (!(action->needs & (NEEDS_SANDBOX | NEEDS_JOB)))
		return NULL;
	struct error error;
	const struct backend *backend = client_endpoint(app->client, sandbox->endpoint, &error);
	if (!backend)
		return "its endpoint is not known here";
	const char *limitation = client_limitation(app->client, sandbox);
	if (!limitation && action->capability && backend_kind(backend) &&
	    !backend_can(backend, action->capability))
		return "this endpoint cannot do that";
	return limitation;
}

const char *action_obstacle(struct app *app, const struct action *action)
{
	unsigned needs = action->needs;
	const struct view *view = app_subject_view(app);
	if ((needs & NEEDS_WRITING) && app->options.read_only)
		return "this view is read-only";
	if ((needs & (NEEDS_WORKSPACE | NEEDS_PANES | NEEDS_TABS)) && app->options.bare)
		return "not with --no-sidebar";
	if ((needs & NEEDS_PANES) && !workspace_tab(&app->workspace)->layout->first)
		return "there is only one pane";
	if ((needs & NEEDS_TABS) && app->workspace.tab_count < 2)
		return "there is only one tab";
	if ((needs & NEEDS_SANDBOX) && !view->subject.sandbox.name[0])
		return "no sandbox is chosen";
	if ((needs & NEEDS_JOB) && !view->subject.id[0])
		return "no session is chosen";
	if ((needs & NEEDS_TERMINAL) && !view->attachment)
		return "no terminal has the focus";
	if ((needs & NEEDS_ENDPOINTS) && !app->options.endpoints)
		return "there are no stored endpoints here";
	return endpoint_obstacle(app, action, &view->subject.sandbox);
}

void action_run(struct app *app, const struct action *action)
{
	const char *obstacle = action_obstacle(app, action);
	if (obstacle)
		notice_show(app, TONE_WARNING, "%s: %s", action->summary, obstacle);
	else
		action->run(app, action->argument);
	app_changed(app);
}

void action_run_soon(struct app *app, const struct action *action)
{
	app->chosen_action = action;
}
