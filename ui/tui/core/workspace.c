#include "tui/core/workspace.h"

#include <stdlib.h>

static void tab_finish(struct tab *tab)
{
	layout_destroy(tab->layout);
	free(tab->name);
}

void workspace_finish(struct workspace *workspace)
{
	for (size_t i = 0; i < workspace->pane_count; i++)
		view_destroy(workspace->panes[i].view);
	for (size_t i = 0; i < workspace->tab_count; i++)
		tab_finish(&workspace->tabs[i]);
	free(workspace->panes);
	free(workspace->tabs);
	*workspace = (struct workspace){0};
}

struct tab *workspace_tab(struct workspace *workspace)
{
	return &workspace->tabs[workspace->current];
}

struct tab *workspace_tab_of(struct workspace *workspace, int pane)
{
	for (size_t i = 0; i < workspace->tab_count; i++) {
		if (layout_find(workspace->tabs[i].layout, pane))
			return &workspace->tabs[i];
	}
	return NULL;
}

struct view *workspace_view(const struct workspace *workspace, int pane)
{
	for (size_t i = 0; i < workspace->pane_count; i++) {
		if (workspace->panes[i].id == pane)
			return workspace->panes[i].view;
	}
	return NULL;
}

struct view *workspace_focused(struct workspace *workspace)
{
	if (workspace->tab_count == 0)
		return NULL;
	return workspace_view(workspace, workspace_tab(workspace)->focus);
}

int workspace_find(const struct workspace *workspace, const struct job_ref *job)
{
	for (size_t i = 0; i < workspace->pane_count; i++) {
		const struct view *view = workspace->panes[i].view;
		bool matches = job->id[0]
		                       ? job_ref_equals(&view->subject, job)
		                       : sandbox_ref_equals(&view->subject.sandbox, &job->sandbox);
		if (matches && !view->closed)
			return workspace->panes[i].id;
	}
	return NO_PANE;
}

struct view *workspace_find_view(const struct workspace *workspace, const struct job_ref *job)
{
	return workspace_view(workspace, workspace_find(workspace, job));
}

int workspace_add_pane(struct workspace *workspace, struct view *view)
{
	workspace->panes = xgrow(workspace->panes, &workspace->pane_capacity,
	                         workspace->pane_count + 1, sizeof(*workspace->panes));
	workspace->panes[workspace->pane_count++] = (struct pane){++workspace->last_id, view};
	return workspace->last_id;
}

struct tab *workspace_add_tab(struct workspace *workspace, struct layout *layout)
{
	workspace->tabs = xgrow(workspace->tabs, &workspace->tab_capacity, workspace->tab_count + 1,
	                        sizeof(*workspace->tabs));
	workspace->tabs[workspace->tab_count++] =
		(struct tab){.layout = layout, .focus = layout_panes(layout).ids[0]};
	workspace_select(workspace, workspace->tab_count - 1);
	return workspace_tab(workspace);
}

void workspace_split(struct workspace *workspace, enum split split, struct view *view)
{
	struct tab *tab = workspace_tab(workspace);
	int pane = workspace_add_pane(workspace, view);
	layout_split(tab->layout, tab->focus, split, pane);
	workspace_focus(workspace, pane);
}

/* `pane` is not the tab's only one. */
static void take_from_tab(struct tab *tab, int pane)
{
	int successor = layout_remove(tab->layout, pane);
	if (tab->focus == pane) {
		bool has_previous = layout_find(tab->layout, tab->previous_focus);
		tab->focus = has_previous ? tab->previous_focus : successor;
	}
	if (tab->previous_focus == pane || tab->previous_focus == tab->focus)
		tab->previous_focus = NO_PANE;
	tab->zoomed = false;
}

void workspace_break_out(struct workspace *workspace)
{
	int pane = workspace_tab(workspace)->focus;
	take_from_tab(workspace_tab(workspace), pane);
	workspace_add_tab(workspace, layout_create(pane));
}

void workspace_move_tab(struct workspace *workspace, size_t index)
{
	struct tab moved = *workspace_tab(workspace);
	*workspace_tab(workspace) = workspace->tabs[index];
	workspace->tabs[index] = moved;
	workspace->current = index;
}

void workspace_select(struct workspace *workspace, size_t index)
{
	if (index != workspace->current)
		workspace->pane_of_last_tab = workspace_tab(workspace)->focus;
	workspace->current = index;
}

void workspace_focus(struct workspace *workspace, int pane)
{
	struct tab *tab = workspace_tab_of(workspace, pane);
	workspace_select(workspace, (size_t)(tab - workspace->tabs));
	if (tab->focus == pane)
		return;
	tab->previous_focus = tab->focus;
	tab->focus = pane;
	tab->zoomed = false;
}

void workspace_close_all(struct workspace *workspace, const struct job_ref *job)
{
	for (struct view *view; (view = workspace_find_view(workspace, job));)
		view_close(view);
}

static void remove_tab(struct workspace *workspace, struct tab *tab)
{
	size_t index = (size_t)(tab - workspace->tabs);
	bool was_current = index == workspace->current;
	tab_finish(tab);
	memmove(tab, tab + 1, (--workspace->tab_count - index) * sizeof(*tab));
	const struct tab *last = workspace_tab_of(workspace, workspace->pane_of_last_tab);
	if (was_current && last)
		workspace->current = (size_t)(last - workspace->tabs);
	else if (index <= workspace->current && workspace->current > 0)
		workspace->current--;
}

void workspace_move_pane(struct workspace *workspace, size_t index, enum split split)
{
	int pane = workspace_tab(workspace)->focus;
	int neighbour = workspace->tabs[index].focus;
	if (workspace_tab(workspace)->layout->first)
		take_from_tab(workspace_tab(workspace), pane);
	else
		remove_tab(workspace, workspace_tab(workspace));
	layout_split(workspace_tab_of(workspace, neighbour)->layout, neighbour, split, pane);
	workspace_focus(workspace, pane);
}

void workspace_reap(struct workspace *workspace)
{
	size_t kept = 0;
	for (size_t i = 0; i < workspace->pane_count; i++) {
		struct pane pane = workspace->panes[i];
		view_reap(&pane.view);
		if (pane.view) {
			workspace->panes[kept++] = pane;
			continue;
		}
		struct tab *tab = workspace_tab_of(workspace, pane.id);
		if (tab->layout->first)
			take_from_tab(tab, pane.id);
		else
			remove_tab(workspace, tab);
	}
	workspace->pane_count = kept;
}
