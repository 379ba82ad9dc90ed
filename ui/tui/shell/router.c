#include "tui/shell/router.h"

#include <string.h>

#include "base/units.h"
#include "loop/loop.h"
#include "tui/core/run.h"
#include "tui/core/typing.h"
#include "tui/features/yield/yield.h"
#include "tui/shell/features.h"
#include "tui/shell/pointer.h"

enum {
	PASTE_LIMIT = 48 << 20,
	/* How long, and how much, input waits for a feature to decide about a paste. */
	DECISION_MS = 2000,
	WAITING_LIMIT = 64 << 10,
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
	struct scope *deciding; /* while a feature decides about it */
	struct buffer waiting;  /* the events since then, each followed by its bytes */

	int focused_pane; /* the last that was told so */
};

static void note_key(struct app *app, struct key key, bool is_command)
{
	for (const struct feature *const *each = features; *each; each++) {
		if ((*each)->key_pressed)
			(*each)->key_pressed(app, key, is_command);
	}
}

static void deliver_press(struct router *router, const struct input_event *event)
{
	struct app *app = router->app;
	if (input_key(event).code != 0)
		note_key(app, event->key, false);
	if (event->key.action == KEY_PRESSED)
		router->held[router->held_next++ % HELD_KEYS] = event->key.code;
	app_deliver(router->app, event);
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
		app_deliver(router->app, event);
}

static void set_after_prefix(struct router *router, bool after_prefix)
{
	if (router->after_prefix != after_prefix)
		app_changed(router->app);
	router->after_prefix = after_prefix;
}

static void run(struct router *router, const struct command *command)
{
	router->repeat_until_ms = command->repeats ? app_now(router->app) + REPEAT_MS : 0;
	run_now(router->app, command->name);
}

static void route_command(struct router *router, const struct input_event *event)
{
	struct app *app = router->app;
	const struct command *command =
		keymap_find(app_keymap(app), &keys_after_prefix, event->key);
	set_after_prefix(router, false);
	if (command) {
		note_key(app, router->prefix, true);
		note_key(app, event->key, true);
	}
	if (keymap_is_prefix(app_keymap(app), event->key))
		deliver_press(router, event);
	else if (command)
		run(router, command);
	else if (!input_is(event, KEYCODE_ESCAPE, 0))
		notice_show(app, TONE_WARNING, "%s is not bound; %s lists the keys",
		            key_label(event->key).text, keymap_chord(app_keymap(app), "help").text);
}

static void route_plain_key(struct router *router, const struct input_event *event)
{
	const struct keymap *keymap = app_keymap(router->app);
	const struct command *command = NULL;
	if (app_now(router->app) < router->repeat_until_ms)
		command = keymap_find(keymap, &keys_after_prefix, event->key);
	router->repeat_until_ms = 0;
	if (!command || !command->repeats) {
		command = keymap_find(keymap, &keys_direct, event->key);
		if (command && yield_offer(router->app, event->key))
			command = NULL;
	}
	if (command)
		run(router, command);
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
		app_deliver(router->app, event);
	} else if (input_is_modifier(event)) {
		if (!router->after_prefix)
			deliver_press(router, event);
	} else if (router->after_prefix) {
		route_command(router, event);
	} else if (keymap_is_prefix(app_keymap(app), event->key)) {
		notice_dismiss(app);
		router->prefix = event->key;
		set_after_prefix(router, true);
	} else {
		route_plain_key(router, event);
	}
}

static void on_decided(struct app *app, bool taken)
{
	struct router *router = app_state(app, &router_feature);
	scope_destroy(router->deciding);
	router->deciding = NULL;
	if (!taken)
		app_paste(app, buffer_span(&router->paste));
	buffer_finish(&router->paste);

	struct buffer waiting = router->waiting;
	router->waiting = (struct buffer){0};
	for (struct span rest = buffer_span(&waiting); rest.length > 0;) {
		struct input_event event;
		memcpy(&event, rest.data, sizeof(event));
		event.bytes.data = rest.data + sizeof(event);
		rest = span_after(rest, sizeof(event) + event.bytes.length);
		app_input(app, &event);
	}
	buffer_finish(&waiting);
	app_changed(app);
}

static void stop_waiting(void *context)
{
	on_decided(context, false);
}

static void offer_paste(struct router *router)
{
	struct app *app = router->app;
	struct span text = buffer_span(&router->paste);
	struct scope *scope = scope_create(app_scope(app));
	for (const struct feature *const *each = features; *each && !modal_top(app); each++) {
		if ((*each)->take_paste && (*each)->take_paste(app, scope, text, on_decided)) {
			router->deciding = scope;
			loop_timer_start(loop_timer_create(scope, stop_waiting, app), DECISION_MS);
			return;
		}
	}
	scope_destroy(scope);
	app_paste(app, text);
}

static void end_paste(struct router *router)
{
	app_settle(router->app);
	if (router->paste_too_large)
		notice_show(router->app, TONE_DANGER,
		            "Nothing was pasted: it is over %s. Upload it as a file, with %s",
		            format_size(PASTE_LIMIT).text,
		            keymap_chord(app_keymap(router->app), "upload").text);
	else
		offer_paste(router);
	if (!router->deciding)
		buffer_finish(&router->paste);
	router->paste_too_large = false;
}

static void tell_focus(struct router *router, int pane, bool focused)
{
	struct view *view = workspace_view(app_workspace(router->app), pane);
	view_input(view, &(struct input_event){.kind = INPUT_FOCUS, .focused = focused});
}

/* Tells the panes that lost and gained the focus, if it has moved. */
static void follow_focus(struct app *app)
{
	struct router *router = app_state(app, &router_feature);
	bool elsewhere = app_screen(app)->unfocused || app_screen(app)->overlay ||
	                 app_screen(app)->panel_focused;
	int pane = elsewhere ? NO_PANE : workspace_tab(app_workspace(app))->focus;
	if (pane == router->focused_pane)
		return;
	tell_focus(router, router->focused_pane, false);
	tell_focus(router, pane, true);
	router->focused_pane = pane;
}

/* Nobody means Alt with the prefix, while Esc and then the prefix is common in vim. */
static void route_key_or_two(struct router *router, const struct input_event *event)
{
	const struct keymap *keymap = app_keymap(router->app);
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

void router_input(struct app *app, const struct input_event *event)
{
	struct router *router = app_state(app, &router_feature);
	while (router->deciding && router->waiting.length + event->bytes.length > WAITING_LIMIT) {
		stop_waiting(app);
		app_settle(app);
	}
	if (router->deciding) {
		buffer_append(&router->waiting, event, sizeof(*event));
		buffer_append_span(&router->waiting, event->bytes);
		return;
	}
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
		app_screen(router->app)->unfocused = !event->focused;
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
			app_deliver(router->app, event);
		set_after_prefix(router, false);
		break;
	}
}

bool router_awaits_command(const struct app *app)
{
	const struct router *router = app_state(app, &router_feature);
	return router->after_prefix;
}

bool router_is_dragging(const struct app *app)
{
	const struct router *router = app_state(app, &router_feature);
	return router->pointer.border.pane != NO_PANE;
}

static void release(void *context)
{
	struct router *router = context;
	buffer_finish(&router->paste);
	buffer_finish(&router->waiting);
}

static void start(struct app *app)
{
	struct router *router = app_state(app, &router_feature);
	router->app = app;
	scope_on_destroy(app_scope(app), release, router);
}

const struct feature router_feature = {
	.state_size = sizeof(struct router), .start = start, .settled = follow_focus};
