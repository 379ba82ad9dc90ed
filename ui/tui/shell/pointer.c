#include "tui/shell/pointer.h"

#include "tui/core/app.h"
#include "tui/core/modal.h"
#include "tui/shell/status_line.h"

static bool is_click(const struct mouse *mouse)
{
	return mouse->action == MOUSE_PRESSED &&
	       (mouse->button < MOUSE_WHEEL_UP || mouse->button > MOUSE_WHEEL_RIGHT);
}

static void follow_drag(struct pointer *pointer, struct app *app, const struct input_event *event)
{
	const struct mouse *mouse = &event->mouse;
	if (pointer->border.pane != NO_PANE) {
		layout_drag_border(workspace_tab(&app->workspace)->layout, pointer->border,
		                   mouse->col, mouse->row);
		app_changed(app);
	} else {
		view_input(view_top(workspace_view(&app->workspace, pointer->pane)), event);
	}
	if (mouse->action == MOUSE_RELEASED)
		*pointer = (struct pointer){0};
}

static void point_at_panes(struct pointer *pointer, struct app *app,
                           const struct input_event *event)
{
	const struct mouse *mouse = &event->mouse;
	struct tab *tab = workspace_tab(&app->workspace);
	int pane = tab->zoomed ? tab->focus : layout_pane_at(tab->layout, mouse->col, mouse->row);
	struct view *view = view_top(workspace_view(&app->workspace, pane));
	bool on_body = view && area_contains(view->area, mouse->col, mouse->row);
	if (is_click(mouse)) {
		if (on_body)
			pointer->pane = pane;
		else if (!tab->zoomed)
			pointer->border = layout_border_at(tab->layout, mouse->col, mouse->row);
		if (view)
			workspace_focus(&app->workspace, pane);
		app->sidebar_focused = false;
		app_changed(app);
		/* A program hears that it has the focus before it hears of the click. */
		app_settle(app);
	}
	if (on_body)
		view_input(view, event);
}

void pointer_input(struct pointer *pointer, struct app *app, const struct input_event *event)
{
	const struct mouse *mouse = &event->mouse;
	const struct regions *regions = &app->regions;
	/* A release can go missing, when it happens outside the terminal's window. */
	if (is_click(mouse))
		*pointer = (struct pointer){0};

	if (pointer->pane != NO_PANE || pointer->border.pane != NO_PANE)
		follow_drag(pointer, app, event);
	else if (modal_top(app))
		modal_input(modal_top(app), event);
	else if (app->cover)
		view_input(view_top(app->cover), event);
	else if (area_contains(regions->status, mouse->col, mouse->row))
		status_line_point(app, event);
	else if (area_contains(regions->sidebar, mouse->col, mouse->row))
		view_input(app->sidebar, event);
	else if (area_contains(regions->panes, mouse->col, mouse->row))
		point_at_panes(pointer, app, event);
}
