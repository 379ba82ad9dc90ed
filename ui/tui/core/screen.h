/*
 * What the screen holds besides the tabs, and which view has the focus. An overlay lies over all
 * of the panes; the panel is one view beside them. Whoever changes any of it says `app_changed`.
 */
#pragma once

#include "tui/core/view.h"

enum panel_choice {
	PANEL_AS_CONFIGURED,
	PANEL_SHOWN,
	PANEL_HIDDEN,
};

/* Where things are, as of the last `app_settle`. Any may be empty. */
struct regions {
	struct area main; /* all but the status line */
	struct area panel, panes, status;
	bool panel_docked; /* if not, it floats over the panes while it has the focus */
};

struct tui_screen {
	struct view *overlay; /* the bottom of a stack, or NULL */
	struct view *panel;
	enum panel_choice panel_choice;
	bool panel_focused;
	struct regions regions;

	bool mouse;     /* dunemux uses it, and not the outer terminal */
	bool discreet;  /* others can see the screen: show no endpoint, and no notice unasked */
	bool unfocused; /* the outer terminal has said that its window lost the focus */
	uint64_t opened_ms;
};

/* Shows a view over the panes and the panel, until it closes. */
void app_add_overlay(struct app *app, struct view *view);
/* Closes the overlays, and takes the focus from the panel. */
void app_show_panes(struct app *app);
/* The same, and gives the focus to that pane, in whichever tab it is. */
void app_go_to_pane(struct app *app, int pane);
/* The highest overlay that hides all beneath it, or NULL. */
struct view *app_opaque_overlay(struct app *app);
/* The view that keys go to, unless a dialog is open. */
struct view *app_focused_view(struct app *app);
/*
 * The one that commands apply to: the same, but beneath whatever is laid over it, or floats and has
 * no view inside.
 */
struct view *app_subject_view(struct app *app);
