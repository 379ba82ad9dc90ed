#include "client/endpoints/url.h"
#include "loop/scope.h"
#include "tui/core/app.h"
#include "tui/core/groups.h"
#include "tui/core/modal.h"
#include "tui/features/session/open.h"

static void new_tab(struct app *app, int unused)
{
	const struct sandbox_ref *sandbox = &app_subject_view(app)->subject.sandbox;
	if (sandbox->name[0] && !client_limitation(app->client, sandbox))
		open_shell(app, PLACE_TAB);
	else
		open_default(app);
}

static void select_tab(struct app *app, int index)
{
	if ((size_t)index >= app->workspace.tab_count) {
		notice_show(app, TONE_WARNING, "There is no tab %d", index + 1);
		return;
	}
	workspace_select(&app->workspace, (size_t)index);
	app_show_panes(app);
}

static int index_after(const struct workspace *workspace, int step)
{
	int count = (int)workspace->tab_count;
	return ((int)workspace->current + step + count) % count;
}

static void step_tab(struct app *app, int step)
{
	select_tab(app, index_after(&app->workspace, step));
}

static void last_tab(struct app *app, int unused)
{
	struct workspace *workspace = &app->workspace;
	const struct tab *tab = workspace_tab_of(workspace, workspace->pane_of_last_tab);
	select_tab(app, tab ? (int)(tab - workspace->tabs) : index_after(workspace, -1));
}

static void move_tab(struct app *app, int step)
{
	workspace_move_tab(&app->workspace, (size_t)index_after(&app->workspace, step));
}

static bool on_named(struct modal *modal)
{
	const int *pane = modal->context;
	struct tab *tab = workspace_tab_of(&modal->app->workspace, *pane);
	const char *name = prompt_text(modal->dialog);
	if (tab)
		xstrset(&tab->name, name[0] ? name : NULL);
	return true;
}

static void rename_tab(struct app *app, int unused)
{
	const struct tab *tab = workspace_tab(&app->workspace);
	struct prompt_spec prompt = {"Rename the tab", "With no name, it goes by its session's.",
	                             tab->name};
	struct modal *modal = modal_open(app, prompt_create(&prompt), on_named);
	int *pane = scope_alloc(modal->scope, sizeof(*pane));
	*pane = tab->focus;
	modal->context = pane;
}

static void close_tab(struct app *app, int unused)
{
	struct pane_list panes = layout_panes(workspace_tab(&app->workspace)->layout);
	for (int i = 0; i < panes.count; i++)
		view_close(workspace_view(&app->workspace, panes.ids[i]));
}

#define GO_TO_TAB(number) \
	{ \
		"tab-" #number, #number, "Go to tab " #number, select_tab, (number)-1, \
			NEEDS_WORKSPACE \
	}

static const struct action actions[] = {
	{"new-tab", "c", "New tab, with a new shell", new_tab, 0, NEEDS_WRITING | NEEDS_WORKSPACE,
         "new tab"},
	{"next-tab", "n", "Go to the next tab", step_tab, 1, NEEDS_TABS, "next tab"},
	{"previous-tab", "p", "Go to the previous tab", step_tab, -1, NEEDS_TABS},
	{"last-tab", "l", "Go back to the last tab", last_tab, 0, NEEDS_TABS},
	{"rename-tab", ",", "Rename the tab", rename_tab, 0, NEEDS_WORKSPACE},
	{"close-tab", "&", "Close the tab; its sessions run on", close_tab, 0, NEEDS_WORKSPACE},
	{"move-tab-left", "<", "Move the tab left", move_tab, -1, NEEDS_TABS},
	{"move-tab-right", ">", "Move the tab right", move_tab, 1, NEEDS_TABS},
	GO_TO_TAB(1),
	GO_TO_TAB(2),
	GO_TO_TAB(3),
	GO_TO_TAB(4),
	GO_TO_TAB(5),
	GO_TO_TAB(6),
	GO_TO_TAB(7),
	GO_TO_TAB(8),
	GO_TO_TAB(9),
};

const struct action_group tab_actions = {"Tabs", actions, COUNT_OF(actions)};
