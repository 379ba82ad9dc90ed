#include "tui/features/session/empty_view.h"

#include "tui/core/app.h"
#include "tui/core/message_view.h"
#include "tui/features/session/open.h"
#include "tui/keys/keymap.h"

static void draw(struct view *view, bool focused)
{
	const struct app *app = view->app;
	struct chord browse = keymap_chord(app->keymap, "focus-sidebar");
	struct chord detach = keymap_chord(app->keymap, "detach");
	const struct hint hints[] = {
		{browse.text, "choose a session"},
		{detach.text, "leave"},
		{"Enter", "open the default sandbox"},
	};
	placard_draw(view, &(struct placard){
				   .heading = "No session is open here.",
				   .text = "Closing a pane never ends its session.",
				   .hints = hints,
				   .hint_count = COUNT_OF(hints) - app->options.read_only,
			   });
}

static void input(struct view *view, const struct input_event *event)
{
	if (input_is_enter(event) && !view->app->options.read_only)
		open_default(view->app);
}

static void describe(struct view *view, struct view_label *label)
{
	label->title = (struct ref_text){"dunemux"};
	label->name = (struct ref_text){"empty"};
}

static const struct view_type vacant_type = {.draw = draw, .input = input, .describe = describe};

struct view *vacant_view_create(struct app *app)
{
	return view_create(app, &vacant_type, sizeof(struct view));
}

bool view_is_vacant(const struct view *view)
{
	return view->type == &vacant_type;
}
