#include "tui/features/detach/detach.h"

#include <stdlib.h>

#include "client/core/client.h"
#include "loop/scope.h"
#include "tui/core/app.h"
#include "tui/core/modal.h"
#include "tui/features/detach/shutdown.h"
#include "tui/features/files/files.h"

enum parting {
	PARTING_LEAVE,
	PARTING_BACK_UP,
	PARTING_STOP,
};

/* The sandboxes that the question offers to stop. Others may have come to be at stake since. */
struct named {
	size_t count;
	struct sandbox_ref sandboxes[];
};

static bool on_parting_chosen(struct modal *modal)
{
	const struct named *named = modal->context;
	size_t parting = menu_choice(modal->dialog);
	if (parting == PARTING_LEAVE)
		app_leave(modal->app);
	else
		shutdown_begin(modal->app, named->sandboxes, named->count,
		               parting == PARTING_BACK_UP);
	return true;
}

static bool can_be_stopped(const struct app *app, const struct sandbox_ref *sandbox)
{
	struct error unknown;
	const struct backend *backend = client_endpoint(app->client, sandbox->endpoint, &unknown);
	return backend && backend_can(backend, CAN_STOP_SANDBOX);
}

/* With none, there is nothing to choose, and the farewell has the warning. */
static bool any_can_be_stopped(const struct app *app)
{
	for (size_t i = 0; i < app->lifetimes.count; i++) {
		if (can_be_stopped(app, &app->lifetimes.items[i].sandbox))
			return true;
	}
	return false;
}

static void ask_about_sandboxes(struct app *app)
{
	static const struct menu_item partings[] = {
		[PARTING_LEAVE] = {"Detach", "and leave it so", 'd'},
		[PARTING_BACK_UP] = {"Back up and stop", "to a tar in the current directory", 'b'},
		[PARTING_STOP] = {"Stop", "the files are lost", 'S'},
	};
	const struct lifetimes *lifetimes = &app->lifetimes;
	if (!any_can_be_stopped(app) || app->options.read_only ||
	    !client_config(app->client)->ask_on_detach) {
		app_leave(app);
		return;
	}
	struct buffer message = {0};
	lifetimes_describe(lifetimes, &message);
	buffer_append_text(&message, "(To skip this: ask-on-detach = off, under [ui].)");
	struct menu_spec menu = {"Before you go", buffer_text(&message), partings,
	                         COUNT_OF(partings)};
	struct modal *modal = modal_open(app, menu_create(&menu), on_parting_chosen);
	struct named *named = modal->context = scope_alloc(
		modal->scope, sizeof(*named) + lifetimes->count * sizeof(named->sandboxes[0]));
	for (size_t i = 0; i < lifetimes->count; i++) {
		if (can_be_stopped(app, &lifetimes->items[i].sandbox))
			named->sandboxes[named->count++] = lifetimes->items[i].sandbox;
	}
	buffer_finish(&message);
}

static bool on_transfers_given_up(struct modal *modal)
{
	ask_about_sandboxes(modal->app);
	return true;
}

void detach_begin(struct app *app)
{
	size_t unfinished = files_unfinished(app->files);
	if (unfinished == 0) {
		ask_about_sandboxes(app);
		return;
	}
	char *message =
		xasprintf("%zu transfer%s would be cut short. No file is left half written.",
	                  unfinished, unfinished == 1 ? "" : "s");
	struct confirm_spec question = {"Detach now?", message, "Detach", .dangerous = true};
	modal_open(app, confirm_create(&question), on_transfers_given_up);
	free(message);
}
