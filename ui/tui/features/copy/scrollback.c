#include "tui/features/copy/scrollback.h"

#include "client/attachment/attachment.h"
#include "tui/core/app.h"
#include "tui/core/run.h"

struct scrollback {
	struct view view;
	struct view *below;
	struct copy_mode *copy;
};

static struct scrollback *scrollback_of(struct view *view)
{
	return CONTAINER_OF(view, struct scrollback, view);
}

static void draw(struct view *view, bool focused)
{
	copy_mode_draw(scrollback_of(view)->copy, view->area, app_theme(view->app), focused);
}

static void input(struct view *view, const struct input_event *event)
{
	struct scrollback *scrollback = scrollback_of(view);
	enum copy_result result = copy_mode_input(scrollback->copy, event);
	app_redraw(view->app);
	if (result != COPY_STAY)
		view_close(view);
	if (result == COPY_PASS_ON)
		view_input(scrollback->below, event);
}

static void describe(struct view *view, struct view_label *label)
{
	if (!copy_mode_is_mouse_only(scrollback_of(view)->copy))
		label->mode = "copy";
}

static void hints(struct view *view, struct hint_list *list)
{
	copy_mode_hints(scrollback_of(view)->copy, list);
}

static void on_copied(void *context, struct span text)
{
	const struct view *view = context;
	clipboard_write(view->app, "Copied", text);
}

static void on_changed(void *context)
{
	view_redraw(context);
}

static void on_search_past(void *context, const char *pattern, bool is_regex)
{
	const struct scrollback *scrollback = context;
	const char *slash = is_regex ? "/" : "";
	struct buffer line = {0};
	buffer_printf(&line, "search-everywhere -- %s", slash);
	for (; *pattern; pattern++)
		buffer_printf(&line, "\\%c", *pattern);
	buffer_append_text(&line, slash);
	run_soon(scrollback->view.app, buffer_text(&line));
	buffer_finish(&line);
}

static void on_command(void *context, const struct command *command)
{
	run_in_view(context, command);
}

static void copy_and_leave(struct view *view)
{
	copy_selection(scrollback_of(view)->copy);
	view_close(view);
}

struct view *scrollback_open(struct view *below, enum copy_start start)
{
	static const struct view_type type = {
		.draw = draw,
		.input = input,
		.describe = describe,
		.hints = hints,
		.copy_and_leave = copy_and_leave,
	};
	static const struct copy_callbacks callbacks = {on_copied, on_changed, on_search_past,
	                                                on_command};
	if (below->above && below->above->type == &type && !below->above->closed) {
		copy_mode_switch(scrollback_of(below->above)->copy, start);
		return below->above;
	}
	struct scrollback *scrollback = view_create(below->app, &type, sizeof(*scrollback));
	struct view *view = &scrollback->view;
	scrollback->below = below;
	scrollback->copy = copy_mode_create(&(struct copy_options){
		.scope = view->scope,
		.terminal = attachment_terminal(below->attachment),
		.keymap = app_keymap(below->app),
		.callbacks = &callbacks,
		.context = view,
		.body = below->area,
		.pan_rows = below->pan_rows,
		.pan_cols = below->pan_cols,
		.start = start,
	});
	view_cover(below, view);
	return view;
}
