#include "tui/core/app_private.h"

#include <stdlib.h>

#include "client/core/client.h"
#include "client/inventory/inventory.h"
#include "loop/loop.h"
#include "tui/core/pacer.h"
#include "tui/core/run.h"
#include "tui/core/watchlist.h"

enum {
	PROBLEMS_SHOWN = 4
};

/* Runs a hook that takes only the app, in each feature that has it. */
#define TELL_FEATURES(app, hook) \
	for (const struct feature *const *each = (app)->shell->features; *each; each++) \
		if ((*each)->hook) \
	(*each)->hook(app)

void app_input(void *context, const struct input_event *event)
{
	struct app *app = context;
	if (app->leaving)
		return;
	app_settle(app);
	app->responding = true;
	app->shell->input(app, event);
	for (char *line; (line = app->pending_line);) {
		app->pending_line = NULL;
		app_settle(app);
		run_now(app, line);
		free(line);
	}
	app->responding = false;
}

static void on_resized(void *context)
{
	app_changed(context);
}

static void apply_theme(void *context)
{
	struct app *app = context;
	const struct config *config = client_config(app_client(app));
	bool ascii = config->borders == BORDERS_ASCII ||
	             (config->borders == BORDERS_AUTO && !tty_has_unicode(app->tty));
	app->theme = theme_make(config->theme, &config->colors, tty_palette(app->tty), ascii);
	app_refresh(app);
}

static void on_ended(void *context, int signal_number)
{
	app_leave(context);
}

static const struct tty_callbacks tty_callbacks = {
	.input = app_input,
	.resized = on_resized,
	.palette_changed = apply_theme,
	.ended = on_ended,
};

static void on_inventory_changed(void *context)
{
	app_refresh(context);
}

static void on_frame(void *context)
{
	struct app *app = context;
	app_settle(app);
	if (!app->leaving)
		app->shell->paint(app);
}

static void show_problems(struct app *app, const struct config *config)
{
	struct buffer text = {0};
	for (size_t i = 0; i < config->problem_count && i < PROBLEMS_SHOWN; i++)
		buffer_printf(&text, "%s%s", i ? "\n" : "", config->problems[i].text);
	if (config->problem_count > PROBLEMS_SHOWN)
		buffer_printf(&text, "\nand %zu more", config->problem_count - PROBLEMS_SHOWN);
	notice_show(app, TONE_DANGER, "%s", buffer_text(&text));
	buffer_finish(&text);
}

void app_apply_config(struct app *app)
{
	struct config *config = client_config(app_client(app));
	keymap_load(app->keymap, config);
	app->screen.mouse = config->mouse;
	apply_theme(app);
	if (config->problem_count > 0)
		show_problems(app, config);
}

struct app *app_create(const struct tui_options *options, const struct app_shell *shell,
                       struct error *error)
{
	struct loop *loop = client_loop(options->client);
	struct app *app = xcalloc(1, sizeof(*app));
	app->tty = tty_open(loop, &tty_callbacks, app, error);
	if (!app->tty) {
		free(app);
		return NULL;
	}
	app->options = *options;
	app->shell = shell;
	app->scope = scope_create(loop_scope(loop));
	list_init(&app->modals);
	app->pacer = pacer_create(app->scope, on_frame, app);
	app->inventory = inventory_create(options->client, on_inventory_changed, app);
	app->keymap = shell->create_keymap();
	app->screen.opened_ms = loop_now(loop);
	for (size_t i = 0; shell->features[i]; i++) {
		app->states = xreallocarray(app->states, i + 1, sizeof(void *));
		app->states[i] = scope_alloc(app->scope, shell->features[i]->state_size);
	}
	TELL_FEATURES(app, start);
	app_apply_config(app);
	return app;
}

bool app_conclude(struct app *app, struct error *error)
{
	app_show_panes(app);
	app_settle(app);
	TELL_FEATURES(app, leaving);
	while (app->exit_delays > 0)
		loop_run_once(scope_loop(app->scope));
	if (app->failure.kind != ERROR_NONE)
		*error = app->failure;
	return app->failure.kind == ERROR_NONE;
}

void app_destroy(struct app *app)
{
	view_destroy(app->screen.overlay);
	workspace_finish(&app->workspace);
	scope_destroy(app->scope);
	inventory_destroy(app->inventory);
	keymap_destroy(app->keymap);
	tty_close(app->tty);
	free(app->states);
	free(app->pending_line);
	free(app->notice.text);
	buffer_finish(&app->exit_summary);
	free(app);
}

const struct tui_options *app_options(const struct app *app)
{
	return &app->options;
}

struct client *app_client(const struct app *app)
{
	return app->options.client;
}

struct scope *app_scope(const struct app *app)
{
	return app->scope;
}

struct tty *app_tty(const struct app *app)
{
	return app->tty;
}

struct inventory *app_inventory(const struct app *app)
{
	return app->inventory;
}

const struct keymap *app_keymap(const struct app *app)
{
	return app->keymap;
}

const struct theme *app_theme(const struct app *app)
{
	return &app->theme;
}

struct pacer *app_pacer(const struct app *app)
{
	return app->pacer;
}

struct workspace *app_workspace(struct app *app)
{
	return &app->workspace;
}

struct tui_screen *app_screen(struct app *app)
{
	return &app->screen;
}

struct buffer *app_exit_summary(struct app *app)
{
	return &app->exit_summary;
}

bool app_is_leaving(const struct app *app)
{
	return app->leaving;
}

void *app_state(const struct app *app, const struct feature *feature)
{
	size_t i = 0;
	while (app->shell->features[i] != feature)
		i++;
	return app->states[i];
}

bool app_is_busy(struct app *app)
{
	bool busy = modal_top(app);
	for (const struct feature *const *each = app->shell->features; *each && !busy; each++)
		busy = (*each)->is_busy && (*each)->is_busy(app);
	return busy;
}

static void end_delay(void *app)
{
	((struct app *)app)->exit_delays--;
}

void app_delay_exit(struct app *app, struct scope *scope)
{
	app->exit_delays++;
	scope_on_destroy(scope, end_delay, app);
}

void app_leave(struct app *app)
{
	app->leaving = true;
	loop_stop(client_loop(app->options.client));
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

uint64_t app_now(const struct app *app)
{
	return loop_now(client_loop(app->options.client));
}

void app_settle(struct app *app)
{
	if (!app->unsettled)
		return;
	while (app->unsettled) {
		app->unsettled = false;
		view_reap(&app->screen.overlay);
		workspace_reap(&app->workspace);
		app->shell->arrange(app);
	}
	TELL_FEATURES(app, settled);
	watchlist_update(app);
}

void app_refresh(struct app *app)
{
	for (size_t i = 0; i < app->workspace.pane_count; i++)
		view_refresh(app->workspace.panes[i].view);
	view_refresh(app->screen.panel);
	view_refresh(app->screen.overlay);
	LIST_FOR_EACH (struct modal, modal, &app->modals, link) {
		if (modal->refresh)
			modal->refresh(modal);
	}
	TELL_FEATURES(app, refresh);
	app_changed(app);
}

void app_deliver(struct app *app, const struct input_event *event)
{
	if (modal_top(app)) {
		modal_input(modal_top(app), event);
		return;
	}
	for (const struct feature *const *each = app->shell->features; *each; each++) {
		if ((*each)->take_input && (*each)->take_input(app, event))
			return;
	}
	view_input(app_focused_view(app), event);
}

void app_paste(struct app *app, struct span text)
{
	const struct input_event events[] = {
		{.kind = INPUT_PASTE_BEGIN},
		{.kind = INPUT_PASTE_TEXT, .bytes = text},
		{.kind = INPUT_PASTE_END},
	};
	for (size_t i = 0; i < COUNT_OF(events); i++) {
		app_settle(app);
		app_deliver(app, &events[i]);
	}
}
