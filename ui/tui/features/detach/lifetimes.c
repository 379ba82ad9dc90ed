#include "tui/features/detach/lifetimes.h"

#include <stdlib.h>

#include "client/inventory/inventory.h"
#include "tui/core/app.h"

void lifetimes_finish(struct lifetimes *lifetimes)
{
	free(lifetimes->items);
}

bool lifetime_look_up(struct app *app, const struct sandbox_ref *sandbox, struct lifetime *lifetime)
{
	const struct sandbox *listed = inventory_find_sandbox(app->inventory, sandbox);
	struct job_listing jobs = inventory_jobs(app->inventory, sandbox);
	if (!listed || !jobs.loaded || (jobs.error && jobs.count == 0))
		return false;
	*lifetime = lifetime_of(app->client, sandbox, listed, jobs.jobs, jobs.count);
	return true;
}

static void consider(struct app *app, const struct sandbox_ref *sandbox)
{
	struct lifetimes *lifetimes = &app->lifetimes;
	for (size_t i = 0; i < lifetimes->count; i++) {
		if (sandbox_ref_equals(&lifetimes->items[i].sandbox, sandbox))
			return;
	}
	struct sandbox_at_stake item = {*sandbox};
	if (!lifetime_look_up(app, sandbox, &item.lifetime) || item.lifetime.fate == FATE_HARMLESS)
		return;
	lifetimes->items =
		xgrow(lifetimes->items, &lifetimes->capacity, lifetimes->count + 1, sizeof(item));
	lifetimes->items[lifetimes->count++] = item;
}

void lifetimes_follow(struct app *app)
{
	struct lifetimes *lifetimes = &app->lifetimes;
	size_t kept = 0;
	for (size_t i = 0; i < lifetimes->count; i++) {
		struct sandbox_at_stake *item = &lifetimes->items[i];
		const struct sandbox *listed =
			inventory_find_sandbox(app->inventory, &item->sandbox);
		lifetime_look_up(app, &item->sandbox, &item->lifetime);
		if (listed && listed->state != SANDBOX_STOPPED &&
		    item->lifetime.fate != FATE_HARMLESS)
			lifetimes->items[kept++] = *item;
	}
	lifetimes->count = kept;
	for (size_t i = 0; i < app->workspace.pane_count; i++) {
		struct view *view = app->workspace.panes[i].view;
		if (view->attachment && !view_describe(view).waiting)
			consider(app, &view->subject.sandbox);
	}
}

void lifetimes_forget(struct lifetimes *lifetimes, const struct sandbox_ref *sandbox)
{
	for (size_t i = 0; i < lifetimes->count; i++) {
		if (sandbox_ref_equals(&lifetimes->items[i].sandbox, sandbox))
			lifetimes->items[i] = lifetimes->items[--lifetimes->count];
	}
}

void lifetimes_describe(const struct lifetimes *lifetimes, struct buffer *out)
{
	for (size_t i = 0; i < lifetimes->count; i++)
		buffer_printf(out, "%s\n", lifetimes->items[i].lifetime.warning);
}
