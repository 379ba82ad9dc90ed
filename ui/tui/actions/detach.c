#include "tui/actions/detach.h"

#include <stdlib.h>

#include "client/client.h"
#include "client/manage.h"
#include "net/scope.h"
#include "tui/app/app.h"
#include "tui/app/modal.h"
#include "tui/files/files.h"

enum parting {
	PARTING_LEAVE,
	PARTING_STOP,
};

/* Stopping the sandboxes that the question named, one after another. */
struct shutdown {
	struct app *app;
	struct modal *waiting;
	struct sandbox_ref *sandboxes;
	size_t count, next;
};

static struct shutdown *shutdown_copy(struct modal *modal, const struct shutdown *from)
{
	struct shutdown *shutdown = modal->context = scope_alloc(modal->scope, sizeof(*shutdown));
	*shutdown = (struct shutdown){modal->app, modal, .count = from->count};
	shutdown->sandboxes = scope_alloc(modal->scope, from->count * sizeof(*from->sandboxes));
	if (from->sandboxes)
		memcpy(shutdown->sandboxes, from->sandboxes,
		       from->count * sizeof(*from->sandboxes));
	return shutdown;
}

static void stop_next(struct shutdown *shutdown);

static void on_stopped(void *context, const struct error *error)
{
	struct shutdown *shutdown = context;
	struct app *app = shutdown->app;
	if (error) {
		notice_error(app, error);
		modal_close(shutdown->waiting);
		return;
	}
	struct job_ref stopped = {.sandbox = shutdown->sandboxes[shutdown->next++]};
	buffer_printf(&app->last_words, "Stopped %s.\n",
	              sandbox_ref_format(app->client, &stopped.sandbox, NULL).text);
	lifetimes_forget(&app->lifetimes, &stopped.sandbox);
	workspace_close_all(&app->workspace, &stopped);
	stop_next(shutdown);
}

static void stop_next(struct shutdown *shutdown)
{
	if (shutdown->next == shutdown->count)
		app_leave(shutdown->app);
	else
		client_end_sandbox(shutdown->app->client, shutdown->waiting->scope,
		                   &shutdown->sandboxes[shutdown->next], SANDBOX_STOP, on_stopped,
		                   shutdown);
}

static bool on_parting_chosen(struct modal *modal)
{
	if (menu_choice(modal->dialog) == PARTING_LEAVE) {
		app_leave(modal->app);
		return true;
	}
	struct modal *waiting =
		modal_open_waiting(modal->app, "Stopping", "dunemux leaves when that is done.");
	stop_next(shutdown_copy(waiting, modal->context));
	return true;
}

static void ask_about_sandboxes(struct app *app)
{
	static const struct menu_item partings[] = {
		[PARTING_LEAVE] = {"Leave it", "and detach", 'd'},
		[PARTING_STOP] = {"Stop it", "its files are lost", 'S'},
	};
	const struct lifetimes *lifetimes = &app->lifetimes;
	if (lifetimes->count == 0 || app->options.read_only ||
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
	struct shutdown *named =
		shutdown_copy(modal, &(struct shutdown){.count = lifetimes->count});
	for (size_t i = 0; i < lifetimes->count; i++)
		named->sandboxes[i] = lifetimes->items[i].sandbox;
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
