#include "tui/core/view.h"

#include "client/attachment/attachment.h"
#include "client/inventory/inventory.h"
#include "tui/core/app.h"

void *view_create(struct app *app, const struct view_type *type, size_t size)
{
	struct scope *scope = scope_create(app_scope(app));
	struct view *view = scope_alloc(scope, size);
	*view = (struct view){.type = type, .app = app, .scope = scope};
	return view;
}

void view_close(struct view *view)
{
	view->closed = true;
	app_changed(view->app);
}

void view_replace(struct view *view, struct view *successor)
{
	view_destroy(view->successor);
	view->successor = successor;
	view_close(view);
}

void view_push(struct view *view, struct view *above)
{
	while (!view->closed && view->above)
		view = view->above;
	if (view->closed)
		view_replace(view, above);
	else
		view->above = above;
	app_changed(view->app);
}

void view_cover(struct view *below, struct view *above)
{
	if (below->above)
		view_replace(below->above, above);
	else
		view_push(below, above);
}

void view_redraw(struct view *view)
{
	if (view->visible)
		app_redraw(view->app);
}

const struct stream_status *view_stream_status(const struct view *view)
{
	return stream_status(attachment_stream(view->attachment));
}

bool view_is_over(const struct view *view)
{
	return view->attachment && stream_state_is_final(view_stream_status(view)->state);
}

const char *view_exposure(const struct view *view)
{
	const struct sandbox *sandbox =
		inventory_find_sandbox(app_inventory(view->app), &view->subject.sandbox);
	bool exposed = sandbox && (sandbox->settings.no_isolation ||
	                           sandbox->settings.network == SANDBOX_NETWORK_HOST);
	return exposed ? sandbox_label(&sandbox->settings) : NULL;
}

const char *view_directory(const struct view *view)
{
	if (!view)
		return NULL;
	const struct job *job = inventory_find_job(app_inventory(view->app), &view->subject);
	const char *told =
		view->attachment ? terminal_directory(attachment_terminal(view->attachment)) : NULL;
	return told || !job ? told : job->directory;
}

struct view *view_top(struct view *view)
{
	while (view && view->above)
		view = view->above;
	return view;
}

void view_destroy(struct view *view)
{
	if (!view)
		return;
	view_destroy(view->above);
	view_destroy(view->successor);
	scope_destroy(view->scope);
}

void view_reap(struct view **stack)
{
	while (*stack) {
		struct view *view = *stack;
		if (!view->closed) {
			stack = &view->above;
			continue;
		}
		*stack = view->successor;
		view->successor = NULL;
		view_destroy(view);
	}
}

void view_place(struct view *view, struct area area)
{
	for (; view; view = view->above) {
		bool resized = !view->area.canvas || view->area.cols != area.cols ||
		               view->area.rows != area.rows;
		view->area = area;
		view->visible = true;
		if (resized && view->type->resized)
			view->type->resized(view);
		if (view->type->arrange)
			view->type->arrange(view);
	}
}

void view_hide(struct view *view)
{
	for (; view; view = view->above)
		view->visible = false;
}

void view_refresh(struct view *view)
{
	for (; view; view = view->above) {
		if (view->type->refresh)
			view->type->refresh(view);
	}
}

struct view_label view_describe(struct view *view)
{
	struct view_label label = {0};
	for (; view; view = view->above) {
		if (view->type->describe)
			view->type->describe(view, &label);
	}
	return label;
}

void view_input(struct view *view, const struct input_event *event)
{
	if (view && view->type->input)
		view->type->input(view, event);
}

void view_paste(struct view *view, struct span text)
{
	view_input(view, &(struct input_event){INPUT_PASTE_BEGIN});
	view_input(view, &(struct input_event){INPUT_PASTE_TEXT, text});
	view_input(view, &(struct input_event){INPUT_PASTE_END});
}

struct style tone_style(const struct theme *theme, enum tone tone)
{
	switch (tone) {
	case TONE_GOOD:
		return theme->good;
	case TONE_WARNING:
		return theme->warning;
	case TONE_DANGER:
		return theme->danger;
	default:
		return theme->text;
	}
}
