/*
 * Tabs, and the panes in them. Between events there is always at least one of each. Pointers into
 * it hold only until it changes: keep pane ids. Callers say `app_changed` after changing it.
 */
#pragma once

#include "tui/core/view.h"
#include "tui/layout/presets.h"

struct pane {
	int id;
	struct view *view; /* the bottom of its stack */
};

struct tab {
	char *name; /* NULL: it goes by its focused pane's */
	struct layout *layout;
	int focus, previous_focus;
	bool zoomed;
	enum preset next_preset;
};

/* Zero-filled is empty. */
struct workspace {
	struct tab *tabs;
	size_t tab_count, tab_capacity;
	size_t current;
	int pane_of_last_tab;

	struct pane *panes;
	size_t pane_count, pane_capacity;
	int last_id;
};

void workspace_finish(struct workspace *workspace);

struct tab *workspace_tab(struct workspace *workspace);
/* These return NULL where there is no such pane. */
struct tab *workspace_tab_of(struct workspace *workspace, int pane);
struct view *workspace_view(const struct workspace *workspace, int pane);
struct view *workspace_focused(struct workspace *workspace);
/* The pane whose subject is that job or, if `job` has no id, any job of that sandbox. */
int workspace_find(const struct workspace *workspace, const struct job_ref *job);
/* That pane's view, or NULL. */
struct view *workspace_find_view(const struct workspace *workspace, const struct job_ref *job);

/* Takes over `view`, and returns an id for the caller to put in a layout. */
int workspace_add_pane(struct workspace *workspace, struct view *view);
/* Takes over `layout`. The tab goes last, and becomes the current one. */
struct tab *workspace_add_tab(struct workspace *workspace, struct layout *layout);
/* Splits the focused pane, and gives the new one the focus. */
void workspace_split(struct workspace *workspace, enum split split, struct view *view);
/* Moves the focused pane, which is not alone in its tab, to a new tab. */
void workspace_break_out(struct workspace *workspace);
/* Moves the focused pane to another tab, where it splits that tab's. The focus follows it. */
void workspace_move_pane(struct workspace *workspace, size_t index, enum split split);
/* Swaps the current tab with another. */
void workspace_move_tab(struct workspace *workspace, size_t index);

void workspace_select(struct workspace *workspace, size_t index);
/* In whichever tab it is. Moving the focus ends a zoom. */
void workspace_focus(struct workspace *workspace, int pane);

/* Closes every pane that `workspace_find` would. */
void workspace_close_all(struct workspace *workspace, const struct job_ref *job);
/* Destroys closed views, the panes that this empties, and the tabs that that empties. */
void workspace_reap(struct workspace *workspace);
