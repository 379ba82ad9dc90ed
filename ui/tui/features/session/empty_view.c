#include "tui/features/session/empty_view.h"

#include "tui/core/message_view.h"
#include "tui/core/run.h"
#include "tui/features/session/open.h"
#include "tui/features/session/session_state.h"

static void open_default_sandbox(struct command_run *run)
{
	if (!app_options(run->app)->read_only)
		open_default(run->app);
}

static const struct command commands[] = {
	{"open", "Enter", "Open the default sandbox", open_default_sandbox},
};

const struct command_table empty_keys = {"In an empty pane", commands, COUNT_OF(commands), "empty"};

static void draw(struct view *view, bool focused)
{
	const struct keymap *keymap = app_keymap(view->app);
	struct message_view message = {.heading = "No session is open here.",
	                               .text = "Closing a pane never ends its session."};
	hint_list_add(&message.hints, keymap_chord(keymap, "focus-sidebar").text,
	              "choose a session");
	hint_list_add(&message.hints, keymap_chord(keymap, "detach").text, "leave");
	if (!app_options(view->app)->read_only) {
		hint_list_add(&message.hints, keymap_first_key(keymap, commands).text,
		              "open the default sandbox");
		hint_list_add(&message.hints, keymap_chord(keymap, "new-sandbox").text,
		              "open a project");
	}
	message_view_draw(view, &message);
}

static void input(struct view *view, const struct input_event *event)
{
	run_key(view, &empty_keys, event);
}

static void describe(struct view *view, struct view_label *label)
{
	label->title = (struct ref_text){"dunemux"};
	label->name = (struct ref_text){"empty"};
}

static const struct view_type empty_type = {.draw = draw, .input = input, .describe = describe};

struct view *empty_view_create(struct app *app)
{
	return view_create(app, &empty_type, sizeof(struct view));
}

bool view_is_empty(const struct view *view)
{
	return view->type == &empty_type;
}
