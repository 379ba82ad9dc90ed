#include "tui/core/subjects.h"

#include "client/core/client.h"
#include "client/inventory/inventory.h"
#include "tui/core/app.h"
#include "tui/core/job_text.h"
#include "tui/features/wall/wall.h"

struct ref_text place_text(const struct app *app, const struct sandbox_ref *sandbox,
                           const char *job_name)
{
	struct error error;
	const struct backend *usual =
		app->presenting ? client_endpoint(app->client, NULL, &error) : NULL;
	struct sandbox_ref shown =
		usual ? sandbox_ref_make(backend_name(usual), sandbox->name) : *sandbox;
	return sandbox_ref_format(app->client, &shown, job_name);
}

struct ref_text subject_text(struct app *app, const struct job_ref *subject)
{
	if (!subject->id[0])
		return place_text(app, &subject->sandbox, NULL);
	const struct job *job = inventory_find_job(app->inventory, subject);
	struct view *view =
		workspace_view(&app->workspace, workspace_find(&app->workspace, subject));
	if (!job && view)
		return view_describe(view).title;
	return place_text(app, &subject->sandbox, job ? job_label(job).text : subject->id);
}

char *command_text(const char *verb, const struct sandbox_ref *sandbox, const char *job_name)
{
	const char *slash = job_name ? "/" : "";
	const char *job = job_name ? job_name : "";
	if (endpoint_is_url(sandbox->endpoint))
		return xasprintf("dunemux -e '%s' %s %s%s%s", sandbox->endpoint, verb,
		                 sandbox->name, slash, job);
	return xasprintf("dunemux %s %s@%s%s%s", verb, sandbox->name, sandbox->endpoint, slash,
	                 job);
}

struct view *job_view(struct app *app, const struct job_ref *job)
{
	struct view *wall = wall_on_screen(app);
	struct view *view = wall ? wall_find(wall, job) : NULL;
	if (!view || !view->attachment)
		view = workspace_view(&app->workspace, workspace_find(&app->workspace, job));
	return view && view->attachment ? view : NULL;
}

bool subject_matches(const struct app *app, const struct sandbox_ref *sandbox,
                     const struct target *pattern)
{
	struct error unknown;
	const struct backend *backend = client_endpoint(app->client, pattern->endpoint, &unknown);
	return backend && text_equals(backend_name(backend), sandbox->endpoint) &&
	       target_matches(pattern, sandbox->name);
}

bool sandbox_walk_next(const struct app *app, struct sandbox_walk *walk)
{
	for (; walk->endpoint < client_endpoint_count(app->client); walk->endpoint++) {
		struct sandbox_listing listing =
			inventory_sandboxes(app->inventory, walk->endpoint);
		if (walk->passed < listing.count) {
			walk->sandbox = &listing.sandboxes[walk->passed++];
			walk->ref = sandbox_ref_make(listing.endpoint, walk->sandbox->name);
			return true;
		}
		walk->passed = 0;
	}
	return false;
}
