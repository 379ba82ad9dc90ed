#include "tui/app/watchlist.h"

#include "client/client.h"
#include "client/inventory.h"
#include "tui/app/app.h"
#include "tui/app/modal.h"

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
	for (struct view *cover = app->cover; cover; cover = cover->above) {
		if (cover->type->wants_jobs_of && cover->type->wants_jobs_of(cover, sandbox))
			return true;
	}
	const struct modal *modal = modal_top(app);
	return modal && modal->lists_every_job;
}

static void add_wanted_sandboxes(struct app *app, struct buffer *refs)
{
	for (size_t i = 0; i < client_endpoint_count(app->client); i++) {
		struct sandbox_listing listing = inventory_sandboxes(app->inventory, i);
		bool all = !app->options.bare && !app->options.watch &&
		           listing.count <= ALL_WATCHED_UP_TO &&
		           backend_can(client_endpoint_at(app->client, i), CAN_LIST_CHEAPLY);
		for (size_t k = 0; k < listing.count; k++) {
			struct sandbox_ref ref =
				sandbox_ref_make(listing.endpoint, listing.sandboxes[k].name);
			if (listing.sandboxes[k].state != SANDBOX_STOPPED &&
			    (all || jobs_are_wanted(app, &ref)))
				add_watched(refs, &ref);
		}
	}
}

void watchlist_update(struct app *app)
{
	struct buffer refs = {0};
	for (size_t i = 0; i < app->workspace.pane_count; i++)
		add_watched(&refs, &app->workspace.panes[i].view->subject.sandbox);
	add_watched(&refs, &app->sidebar->subject.sandbox);
	add_wanted_sandboxes(app, &refs);
	inventory_watch(app->inventory, (const struct sandbox_ref *)refs.data,
	                refs.length / sizeof(struct sandbox_ref));
	buffer_finish(&refs);
}
