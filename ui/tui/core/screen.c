#include "tui/core/screen.h"

#include "tui/core/app.h"

void app_add_overlay(struct app *app, struct view *view)
{
	if (app_screen(app)->overlay)
		view_push(app_screen(app)->overlay, view);
	else
		app_screen(app)->overlay = view;
	app_changed(app);
}

void app_show_panes(struct app *app)
{
	app_screen(app)->panel_focused = false;
	if (app_screen(app)->overlay)
		view_close(app_screen(app)->overlay);
	app_changed(app);
}

void app_go_to_pane(struct app *app, int pane)
{
	workspace_focus(app_workspace(app), pane);
	app_show_panes(app);
}

struct view *app_focused_view(struct app *app)
{
	return view_top(app_screen(app)->overlay ? app_screen(app)->overlay
	                                         : app_subject_view(app));
}

struct view *app_opaque_overlay(struct app *app)
{
	struct view *opaque = NULL;
	for (struct view *overlay = app_screen(app)->overlay; overlay; overlay = overlay->above) {
		if (!overlay->type->floats)
			opaque = overlay;
	}
	return opaque;
}

struct view *app_subject_view(struct app *app)
{
	struct view *overlay = NULL;
	for (struct view *each = app_screen(app)->overlay; each; each = each->above) {
		if (!each->type->floats || (each->type->inner && each->type->inner(each)))
			overlay = each;
	}
	if (!overlay)
		return app_screen(app)->panel_focused ? app_screen(app)->panel
		                                      : workspace_focused(app_workspace(app));
	struct view *inner = overlay->type->inner ? overlay->type->inner(overlay) : NULL;
	return inner ? inner : overlay;
}
