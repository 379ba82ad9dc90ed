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
		layout_drag_border(workspace_tab(app_workspace(app))->layout, pointer->border,
		                   mouse->col, mouse->row);
		app_changed(app);
	} else {
		view_input(view_top(workspace_view(app_workspace(app), pointer->pane)), event);
	}
	if (mouse->action == MOUSE_RELEASED)
		*pointer = (struct pointer){0};
}

static void point_at_panes(struct pointer *pointer, struct app *app,
                           const struct input_event *event)
{
	const struct mouse *mouse = &event->mouse;
	struct tab *tab = workspace_tab(app_workspace(app));
	int pane = tab->zoomed ? tab->focus : layout_pane_at(tab->layout, mouse->col, mouse->row);
	struct view *view = view_top(workspace_view(app_workspace(app), pane));
	bool on_body = view && area_contains(view->area, mouse->col, mouse->row);
	if (is_click(mouse)) {
		if (on_body)
			pointer->pane = pane;
		else if (!tab->zoomed)
			pointer->border = layout_border_at(tab->layout, mouse->col, mouse->row);
		if (view)
			workspace_focus(app_workspace(app), pane);
		app_screen(app)->panel_focused = false;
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
	const struct regions *regions = &app_screen(app)->regions;
	/* A release can go missing, when it happens outside the terminal's window. */
	if (is_click(mouse))
		*pointer = (struct pointer){0};

	if (pointer->pane != NO_PANE || pointer->border.pane != NO_PANE)
		follow_drag(pointer, app, event);
	else if (modal_top(app))
		modal_input(modal_top(app), event);
	else if (app_screen(app)->overlay)
		view_input(view_top(app_screen(app)->overlay), event);
	else if (area_contains(regions->status, mouse->col, mouse->row))
		status_line_point(app, event);
	else if (area_contains(regions->panel, mouse->col, mouse->row))
		view_input(app_screen(app)->panel, event);
	else if (area_contains(regions->panes, mouse->col, mouse->row))
		point_at_panes(pointer, app, event);
}
