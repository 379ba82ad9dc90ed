#include "tui/core/app.h"

#include <stdlib.h>

#include "base/units.h"
#include "client/core/client.h"
#include "client/endpoints/url.h"
#include "client/inventory/inventory.h"
#include "loop/loop.h"
#include "tui/core/modal.h"
#include "tui/core/pacer.h"
#include "tui/core/settings.h"
#include "tui/core/watchlist.h"
#include "tui/features/attention/attention.h"
#include "tui/features/broadcast/broadcast.h"
#include "tui/features/endpoints/passphrase.h"
#include "tui/features/files/files.h"
#include "tui/features/files/transfers.h"
#include "tui/features/processes/processes.h"
#include "tui/features/session/open.h"
#include "tui/features/sharing/viewers.h"
#include "tui/features/sidebar/sidebar.h"
#include "tui/shell/compose.h"
#include "tui/shell/exit_summary.h"
#include "tui/shell/router.h"
#include "tui/shell/saver.h"

static void on_input(void *context, const struct input_event *event)
{
	struct app *app = context;
	if (!app->leaving)
		router_input(app->router, event);
}

static void on_resized(void *context)
{
	app_changed(context);
}

static void on_palette_changed(void *context)
{
	app_settings_apply_theme(context);
}

static void on_ended(void *context, int signal_number)
{
	app_leave(context);
}

static const struct tty_callbacks tty_callbacks = {
	.input = on_input,
	.resized = on_resized,
	.palette_changed = on_palette_changed,
	.ended = on_ended,
};

static void on_inventory_changed(void *context)
{
	struct app *app = context;
	app_refresh(app);
	calls_refresh(app->calls);
}

static void on_frame(void *context)
{
	struct app *app = context;
	app_settle(app);
	if (!app->leaving)
		screen_paint(app);
}

struct app *app_create(const struct tui_options *options, struct error *error)
{
	struct loop *loop = client_loop(options->client);
	struct app *app = xcalloc(1, sizeof(*app));
	app->tty = tty_open(loop, &tty_callbacks, app, error);
	if (!app->tty) {
		free(app);
		return NULL;
	}
	app->options = *options;
	app->client = options->client;
	app->scope = scope_create(loop_scope(loop));
	list_init(&app->modals);
	list_init(&app->links);
	app->pacer = pacer_create(app->scope, on_frame, app);
	app->router = router_create(app);
	app->inventory = inventory_create(app->client, on_inventory_changed, app);
	app->transfers = transfer_queue_create(loop, transfers_report, app);
	if (options->endpoints)
		app->passphrase = passphrase_create(app);
	app->files = files_create(app);
	app->ports = ports_create(app);
	app->calls = calls_create(app);
	app->sharing = sharing_create(app);
	app->opened_ms = loop_now(loop);
	app->sidebar = sidebar_create(app);
	app_settings_apply(app);
	/* A URL may hold a secret, and is of no use to a later run. */
	bool by_url = options->attach && client_limitation(app->client, &options->attach->sandbox);
	if (!options->bare && !options->read_only && !options->watch && !by_url)
		app->saver = saver_restore(app);
	if (by_url)
		app->sidebar_choice = SIDEBAR_HIDDEN;
	open_first(app);
	app_settle(app);
	return app;
}

bool app_conclude(struct app *app, struct buffer *farewell, struct error *error)
{
	if (app->broadcast)
		broadcast_stop(app->broadcast);
	app_show_panes(app);
	app_settle(app);
	while (app->unfinished > 0)
		loop_run_once(client_loop(app->client));
	struct error unsaved;
	if (app->saver && !saver_flush(app->saver, &unsaved))
		buffer_printf(&app->last_words, "The layout was not saved: %s\n", unsaved.cause);
	if (app->failure.kind != ERROR_NONE) {
		*error = app->failure;
		return false;
	}
	farewell_compose(app, farewell);
	return true;
}

void app_destroy(struct app *app)
{
	view_destroy(app->cover);
	workspace_finish(&app->workspace);
	scope_destroy(app->scope);
	transfer_queue_destroy(app->transfers);
	inventory_destroy(app->inventory);
	app_settings_finish(app);
	tty_close(app->tty);
	lifetimes_finish(&app->lifetimes);
	free(app->notice.text);
	buffer_finish(&app->copied);
	buffer_finish(&app->last_words);
	free(app);
}

bool app_is_busy(const struct app *app)
{
	return modal_top(app) || files_unfinished(app->files) > 0;
}

void app_leave(struct app *app)
{
	app->leaving = true;
	loop_stop(client_loop(app->client));
}

void app_fail(struct app *app, const struct error *error)
{
	app->failure = *error;
	app_leave(app);
}

void app_redraw(struct app *app)
{
	pacer_request(app->pacer);
}

void app_changed(struct app *app)
{
	app->unsettled = true;
	pacer_hurry(app->pacer);
}

void app_settle(struct app *app)
{
	if (!app->unsettled)
		return;
	while (app->unsettled) {
		app->unsettled = false;
		view_reap(&app->cover);
		workspace_reap(&app->workspace);
		if (app->workspace.pane_count == 0)
			open_vacancy(app);
		screen_arrange(app);
	}
	if (app->passphrase)
		passphrase_follow(app->passphrase);
	sidebar_follow(app->sidebar);
	router_follow_focus(app->router);
	lifetimes_follow(app);
	watchlist_update(app);
	ports_follow_focus(app->ports);
	if (app->saver && !router_is_dragging(app->router))
		saver_update(app->saver);
}

void app_refresh(struct app *app)
{
	for (size_t i = 0; i < app->workspace.pane_count; i++)
		view_refresh(app->workspace.panes[i].view);
	sharing_refresh(app->sharing);
	view_refresh(app->sidebar);
	view_refresh(app->cover);
	LIST_FOR_EACH (struct modal, modal, &app->modals, link) {
		if (modal->refresh)
			modal->refresh(modal);
	}
	app_changed(app);
}

uint64_t app_now(const struct app *app)
{
	return loop_now(client_loop(app->client));
}

void app_cover(struct app *app, struct view *view)
{
	if (app->cover)
		view_push(app->cover, view);
	else
		app->cover = view;
	app_changed(app);
}

void app_show_panes(struct app *app)
{
	app->sidebar_focused = false;
	if (app->cover)
		view_close(app->cover);
	app_changed(app);
}

struct view *app_focused_view(struct app *app)
{
	return view_top(app->cover ? app->cover : app_subject_view(app));
}

struct view *app_opaque_cover(struct app *app)
{
	struct view *opaque = NULL;
	for (struct view *cover = app->cover; cover; cover = cover->above) {
		if (!cover->type->floats)
			opaque = cover;
	}
	return opaque;
}

struct view *app_subject_view(struct app *app)
{
	struct view *cover = app_opaque_cover(app);
	if (!cover)
		return app->sidebar_focused ? app->sidebar : workspace_focused(&app->workspace);
	struct view *inner = cover->type->inner ? cover->type->inner(cover) : NULL;
	return inner ? inner : cover;
}

void app_copy(struct app *app, const char *what, struct span text)
{
	buffer_truncate(&app->copied, 0);
	buffer_append_span(&app->copied, text);
	struct error error;
	if (tty_copy(app->tty, text, &error))
		notice_show(app, TONE_GOOD, "%s (%s)", what, format_size(text.length).text);
	else
		notice_error(app, &error);
}
