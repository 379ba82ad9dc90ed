#include "tui/core/watchlist.h"

#include "client/core/client.h"
#include "client/inventory/inventory.h"
#include "tui/core/app.h"
#include "tui/core/modal.h"
#include "tui/core/subjects.h"

enum {
	/* Where listing is cheap and the sandboxes are few, any of them can ask for attention. */
	ALL_WATCHED_UP_TO = 64
};

static void add_watched(struct buffer *refs, const struct sandbox_ref *sandbox)
{
	if (sandbox->name[0])
		buffer_append(refs, sandbox, sizeof(*sandbox));
}

static bool jobs_are_wanted(struct app *app, const struct sandbox_ref *sandbox)
{
	for (struct view *overlay = app_screen(app)->overlay; overlay; overlay = overlay->above) {
		if (overlay->type->wants_jobs_of && overlay->type->wants_jobs_of(overlay, sandbox))
			return true;
	}
	const struct modal *modal = modal_top(app);
	return modal && modal->lists_every_job;
}

static bool watches_all_of(const struct app *app, size_t endpoint)
{
	return !app_options(app)->bare && !app_options(app)->watch &&
	       backend_can(client_endpoint_at(app_client(app), endpoint), CAN_LIST_CHEAPLY) &&
	       inventory_sandboxes(app_inventory(app), endpoint).count <= ALL_WATCHED_UP_TO;
}

static void add_wanted_sandboxes(struct app *app, struct buffer *refs)
{
	for (struct sandbox_walk walk = {0}; sandbox_walk_next(app, &walk);) {
		bool is_listed = walk.sandbox != &machine_itself;
		if (walk.sandbox->state != SANDBOX_STOPPED &&
		    ((is_listed && watches_all_of(app, walk.endpoint)) ||
		     jobs_are_wanted(app, &walk.ref)))
			add_watched(refs, &walk.ref);
	}
}

void watchlist_update(struct app *app)
{
	struct buffer refs = {0};
	for (size_t i = 0; i < app_workspace(app)->pane_count; i++)
		add_watched(&refs, &app_workspace(app)->panes[i].view->subject.sandbox);
	add_watched(&refs, &app_screen(app)->panel->subject.sandbox);
	add_wanted_sandboxes(app, &refs);
	inventory_watch(app_inventory(app), (const struct sandbox_ref *)refs.data,
	                refs.length / sizeof(struct sandbox_ref));
	buffer_finish(&refs);
}
