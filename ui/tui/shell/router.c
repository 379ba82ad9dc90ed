#include "tui/shell/router.h"

#include "base/units.h"
#include "loop/scope.h"
#include "tui/core/app.h"
#include "tui/core/modal.h"
#include "tui/core/typing.h"
#include "tui/features/broadcast/broadcast.h"
#include "tui/features/files/files.h"
#include "tui/features/presenting/keycast.h"
#include "tui/keys/keymap.h"
#include "tui/shell/pointer.h"

enum {
	PASTE_LIMIT = 48 << 20,
	REPEAT_MS = 600,
	HELD_KEYS = 8,
};

struct router {
	struct app *app;
	struct pointer pointer;

	bool after_prefix;
	struct key prefix; /* the one that was pressed */
	uint64_t repeat_until_ms;
	/* The latest keys pressed in a view. No other key's release is passed on. */
	uint32_t held[HELD_KEYS];
	size_t held_next;

	/* A paste is collected whole, so that it reaches one place, all of it or none. */
	struct buffer paste;
	bool paste_too_large;

	bool outer_unfocused;
	int focused_pane; /* the last that was told so */
};

static void release(void *context)
{
	struct router *router = context;
	buffer_finish(&router->paste);
}

struct router *router_create(struct app *app)
{
	struct router *router = scope_alloc(app->scope, sizeof(*router));
	router->app = app;
	scope_on_destroy(app->scope, release, router);
	return router;
}

static void deliver(struct router *router, const struct input_event *event)
{
	struct modal *modal = modal_top(router->app);
	struct broadcast *broadcast = router->app->broadcast;
	if (modal)
		modal_input(modal, event);
	else if (!broadcast || !broadcast_input(broadcast, event))
		view_input(app_focused_view(router->app), event);
}

static void deliver_press(struct router *router, const struct input_event *event)
{
	struct app *app = router->app;
	if (app->keycast && input_key(event).code != 0)
		keycast_typed(app->keycast, app_focused_view(app), event->key);
	if (event->key.action == KEY_PRESSED)
		router->held[router->held_next++ % HELD_KEYS] = event->key.code;
	deliver(router, event);
}

static void deliver_release(struct router *router, const struct input_event *event)
{
	bool held = false;
	for (size_t i = 0; i < HELD_KEYS; i++) {
		if (router->held[i] == event->key.code) {
			router->held[i] = 0;
			held = true;
		}
	}
	if (held)
		deliver(router, event);
}

static void set_after_prefix(struct router *router, bool after_prefix)
{
	if (router->after_prefix != after_prefix)
		app_changed(router->app);
	router->after_prefix = after_prefix;
}

static void run(struct router *router, const struct action *action)
{
	router->repeat_until_ms = action->repeats ? app_now(router->app) + REPEAT_MS : 0;
	action_run(router->app, action);
}

static void route_command(struct router *router, const struct input_event *event)
{
	struct app *app = router->app;
	const struct action *action = keymap_find(app->keymap, KEYS_AFTER_PREFIX, event->key);
	set_after_prefix(router, false);
	if (app->keycast && action) {
		keycast_command(app->keycast, router->prefix);
		keycast_command(app->keycast, event->key);
	}
	if (keymap_is_prefix(app->keymap, event->key))
		deliver_press(router, event);
	else if (action)
		run(router, action);
	else if (!input_is(event, KEYCODE_ESCAPE, 0))
		notice_show(app, TONE_WARNING, "%s is not bound; %s lists the keys",
		            key_label(event->key).text, keymap_chord(app->keymap, "help").text);
}

static void route_plain_key(struct router *router, const struct input_event *event)
{
	const struct keymap *keymap = router->app->keymap;
	const struct action *action = NULL;
	if (app_now(router->app) < router->repeat_until_ms)
		action = keymap_find(keymap, KEYS_AFTER_PREFIX, event->key);
	router->repeat_until_ms = 0;
	if (!action || !action->repeats)
		action = keymap_find(keymap, KEYS_DIRECT, event->key);
	if (action)
		run(router, action);
	else
		deliver_press(router, event);
}

static void route_key(struct router *router, const struct input_event *event)
{
	struct app *app = router->app;
	if (event->key.action == KEY_RELEASED) {
		deliver_release(router, event);
	} else if (modal_top(app)) {
		set_after_prefix(router, false);
		deliver(router, event);
	} else if (input_is_modifier(event)) {
		if (!router->after_prefix)
			deliver_press(router, event);
	} else if (router->after_prefix) {
		route_command(router, event);
	} else if (keymap_is_prefix(app->keymap, event->key)) {
		notice_dismiss(app);
		router->prefix = event->key;
		set_after_prefix(router, true);
	} else {
		route_plain_key(router, event);
	}
}

void router_paste(struct router *router, struct span text)
{
	const struct input_event events[] = {
		{.kind = INPUT_PASTE_BEGIN},
		{.kind = INPUT_PASTE_TEXT, .bytes = text},
		{.kind = INPUT_PASTE_END},
	};
	for (size_t i = 0; i < COUNT_OF(events); i++) {
		app_settle(router->app);
		deliver(router, &events[i]);
	}
}

static void end_paste(struct router *router)
{
	app_settle(router->app);
	if (router->paste_too_large)
		notice_show(router->app, TONE_DANGER,
		            "Nothing was pasted: it is over %s. Upload it as a file, with %s",
		            format_size(PASTE_LIMIT).text,
		            keymap_chord(router->app->keymap, "upload").text);
	else if (modal_top(router->app) || broadcast_takes_input(router->app->broadcast) ||
	         !files_offer_drop(app_focused_view(router->app), buffer_span(&router->paste)))
		router_paste(router, buffer_span(&router->paste));
	buffer_finish(&router->paste);
	router->paste_too_large = false;
}

static void tell_focus(struct router *router, int pane, bool focused)
{
	struct view *view = workspace_view(&router->app->workspace, pane);
	view_input(view, &(struct input_event){.kind = INPUT_FOCUS, .focused = focused});
}

void router_follow_focus(struct router *router)
{
	struct app *app = router->app;
	bool elsewhere = router->outer_unfocused || app->cover || app->sidebar_focused;
	int pane = elsewhere ? NO_PANE : workspace_tab(&app->workspace)->focus;
	if (pane == router->focused_pane)
		return;
	tell_focus(router, router->focused_pane, false);
	tell_focus(router, pane, true);
	router->focused_pane = pane;
}

/* Nobody means Alt with the prefix, while Esc and then the prefix is common in vim. */
static void route_key_or_two(struct router *router, const struct input_event *event)
{
	const struct keymap *keymap = router->app->keymap;
	struct input_event second = *event;
	second.key.modifiers &= ~MOD_ALT;
	second.bytes = span_after(event->bytes, 1);
	if (!may_be_escape_and_key(event) || !keymap_is_prefix(keymap, second.key) ||
	    keymap_is_prefix(keymap, event->key)) {
		route_key(router, event);
		return;
	}
	route_key(router,
	          &(struct input_event){INPUT_KEY, span_first(event->bytes, 1), {KEYCODE_ESCAPE}});
	app_settle(router->app);
	route_key(router, &second);
}

static void route(struct router *router, const struct input_event *event)
{
	switch (event->kind) {
	case INPUT_KEY:
		route_key_or_two(router, event);
		break;
	case INPUT_MOUSE:
		if (event->mouse.action == MOUSE_PRESSED)
			set_after_prefix(router, false);
		pointer_input(&router->pointer, router->app, event);
		break;
	case INPUT_FOCUS:
		router->outer_unfocused = !event->focused;
		app_changed(router->app);
		app_settle(router->app);
		break;
	case INPUT_PASTE_BEGIN:
		set_after_prefix(router, false);
		break;
	case INPUT_PASTE_TEXT:
		router->paste_too_large |= router->paste.length + event->bytes.length > PASTE_LIMIT;
		if (!router->paste_too_large)
			buffer_append_span(&router->paste, event->bytes);
		break;
	case INPUT_PASTE_END:
		end_paste(router);
		break;
	case INPUT_UNKNOWN:
		if (!router->after_prefix)
			deliver(router, event);
		set_after_prefix(router, false);
		break;
	}
}

void router_input(struct router *router, const struct input_event *event)
{
	struct app *app = router->app;
	app_settle(app);
	app->responding = true;
	route(router, event);
	const struct action *chosen = app->chosen_action;
	app->chosen_action = NULL;
	if (chosen) {
		app_settle(app);
		action_run(app, chosen);
	}
	app->responding = false;
}

bool router_awaits_command(const struct router *router)
{
	return router->after_prefix;
}

bool router_has_outer_focus(const struct router *router)
{
	return !router->outer_unfocused;
}

bool router_is_dragging(const struct router *router)
{
	return router->pointer.border.pane != NO_PANE;
}
