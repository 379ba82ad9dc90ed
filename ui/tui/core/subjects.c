#include "tui/core/subjects.h"

#include "client/core/client.h"
#include "client/inventory/inventory.h"
#include "tui/core/app.h"
#include "tui/core/job_text.h"

struct ref_text place_text(struct app *app, const struct sandbox_ref *sandbox, const char *job_name)
{
	struct error error;
	const struct backend *usual =
		app_screen(app)->discreet ? client_endpoint(app_client(app), NULL, &error) : NULL;
	struct sandbox_ref shown =
		usual ? sandbox_ref_make(backend_name(usual), sandbox->name) : *sandbox;
	return sandbox_ref_format(app_client(app), &shown, job_name);
}

struct ref_text subject_text(struct app *app, const struct job_ref *subject)
{
	if (!subject->id[0])
		return place_text(app, &subject->sandbox, NULL);
	const struct job *job = inventory_find_job(app_inventory(app), subject);
	struct view *view = workspace_find_view(app_workspace(app), subject);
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
	return xasprintf("dunemux %s %s%s%s%s%s", verb, sandbox->name,
	                 endpoint_separator(sandbox->name), sandbox->endpoint, slash, job);
}

struct view *job_view(struct app *app, const struct job_ref *job)
{
	struct view *overlay = app_opaque_overlay(app);
	struct view *view =
		overlay && overlay->type->find ? overlay->type->find(overlay, job) : NULL;
	if (!view || !view->attachment)
		view = workspace_find_view(app_workspace(app), job);
	return view && view->attachment ? view : NULL;
}

bool subject_matches(const struct app *app, const struct sandbox_ref *sandbox,
                     const struct target *pattern)
{
	struct error unknown;
	const struct backend *backend =
		client_endpoint(app_client(app), pattern->endpoint, &unknown);
	return backend && text_equals(backend_name(backend), sandbox->endpoint) &&
	       target_matches(pattern, sandbox->name);
}

bool sandbox_walk_next(const struct app *app, struct sandbox_walk *walk)
{
	for (; walk->endpoint < client_endpoint_count(app_client(app)); walk->endpoint++) {
		struct sandbox_listing listing =
			inventory_sandboxes(app_inventory(app), walk->endpoint);
		const struct backend *backend = client_endpoint_at(app_client(app), walk->endpoint);
		bool has_machine = listing.loaded && !listing.error &&
		                   backend_can(backend, HAS_MACHINE) &&
		                   !backend_can(backend, IS_ONE_SANDBOX);
		if (walk->passed < listing.count + has_machine) {
			walk->sandbox = walk->passed < listing.count
			                        ? &listing.sandboxes[walk->passed]
			                        : &machine_itself;
			walk->passed++;
			walk->ref = sandbox_ref_make(listing.endpoint, walk->sandbox->name);
			return true;
		}
		walk->passed = 0;
	}
	return false;
}

bool lifetime_look_up(struct app *app, const struct sandbox_ref *sandbox, struct lifetime *lifetime)
{
	const struct sandbox *listed = inventory_find_sandbox(app_inventory(app), sandbox);
	struct job_listing jobs = inventory_jobs(app_inventory(app), sandbox);
	if (!listed || !jobs.loaded || (jobs.error && jobs.count == 0))
		return false;
	*lifetime = lifetime_of(app_client(app), sandbox, listed, jobs.jobs, jobs.count);
	return true;
}

bool endpoint_can(const struct app *app, const struct sandbox_ref *sandbox, unsigned capability)
{
	struct error unknown;
	const struct backend *backend =
		client_endpoint(app_client(app), sandbox->endpoint, &unknown);
	return backend && backend_can(backend, capability);
}
