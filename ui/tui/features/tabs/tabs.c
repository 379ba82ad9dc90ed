/* Commands that open, name, close and go to tabs. */
#include "base/units.h"
#include "client/endpoints/url.h"
#include "tui/core/run.h"
#include "tui/features/session/open_command.h"

static void new_tab(struct command_run *run)
{
	struct app *app = run->app;
	const struct sandbox_ref *sandbox = &run->subject.sandbox;
	bool has_sandbox = sandbox->name[0] && !client_limitation(app_client(app), sandbox);
	if (has_sandbox || run->origin || run->arguments.flag_count > 0 || run->arguments.argv)
		open_by_command(run);
	else
		open_default(app);
}

static void go_to(struct app *app, size_t index)
{
	workspace_select(app_workspace(app), index);
	app_show_panes(app);
}

static void select_tab(struct command_run *run)
{
	int index = run_ask_index(run, &(struct prompt_spec){"Go to a tab", "Its number:"}, "tab",
	                          app_workspace(run->app)->tab_count);
	if (index >= 0)
		go_to(run->app, (size_t)index);
}

static size_t index_after(const struct workspace *workspace, int step)
{
	return (workspace->current + workspace->tab_count + (size_t)step) % workspace->tab_count;
}

static void step_tab(struct command_run *run)
{
	go_to(run->app, index_after(app_workspace(run->app), run->variant));
}

static void last_tab(struct command_run *run)
{
	struct workspace *workspace = app_workspace(run->app);
	const struct tab *tab = workspace_tab_of(workspace, workspace->pane_of_last_tab);
	go_to(run->app, tab ? (size_t)(tab - workspace->tabs) : index_after(workspace, -1));
}

static void move_tab(struct command_run *run)
{
	workspace_move_tab(app_workspace(run->app),
	                   index_after(app_workspace(run->app), run->variant));
}

/* It keeps a pane of the tab, since tabs may close while the question is open. */
static void rename_tab(struct command_run *run)
{
	struct workspace *workspace = app_workspace(run->app);
	const int *pane = run_keep(run, &workspace_tab(workspace)->focus, sizeof(*pane));
	struct tab *tab = workspace_tab_of(workspace, *pane);
	const char *name =
		tab ? run_ask(run, &(struct prompt_spec){"Rename the tab",
	                                                 "With no name, it goes by its session's.",
	                                                 tab->name})
		    : NULL;
	if (name)
		xstrset(&tab->name, name[0] ? name : NULL);
}

static void close_tab(struct command_run *run)
{
	struct pane_list panes = layout_panes(workspace_tab(app_workspace(run->app))->layout);
	for (int i = 0; i < panes.count; i++)
		view_close(workspace_view(app_workspace(run->app), panes.ids[i]));
}

#define GO_TO_TAB(n) \
	{ \
		"tab-" #n, #n, "Go to tab " #n, .line = "select-tab " #n \
	}

static const struct command commands[] = {
	{"new-tab", "c", "New tab, with a new shell", new_tab, PLACE_TAB,
         NEEDS_WRITING | NEEDS_WORKSPACE | FITS_PROJECTS, "new tab",
         .synonyms = "new-window new-session", .takes_argv = true, .flags = new_pane_flags + 1},
	{"next-tab", "n", "Go to the next tab", step_tab, 1, NEEDS_TABS | FITS_PROJECTS, "next tab",
         .synonyms = "next-window"},
	{"previous-tab", "p", "Go to the previous tab", step_tab, -1, NEEDS_TABS | FITS_PROJECTS,
         .synonyms = "previous-window"},
	{"last-tab", "l", "Go back to the last tab", last_tab, 0, NEEDS_TABS | FITS_PROJECTS,
         .synonyms = "last-window"},
	{"rename-tab", ",", "Rename the tab", rename_tab, 0,
         NEEDS_WORKSPACE | ACTS_ON_PANE | FITS_PROJECTS, .synonyms = "rename-window",
         .operands = "[NAME]", .max_operands = 1},
	{"close-tab", "&", "Close the tab; its sessions run on", close_tab, 0,
         NEEDS_WORKSPACE | ACTS_ON_PANE, .synonyms = "kill-window"},
	{"move-tab-left", "<", "Move the tab left", move_tab, -1, NEEDS_TABS},
	{"move-tab-right", ">", "Move the tab right", move_tab, 1, NEEDS_TABS},
	{"select-tab", NULL, "Go to a tab by its number", select_tab, 0,
         NEEDS_WORKSPACE | FITS_PROJECTS, .operands = "[N]", .max_operands = 1},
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

static const struct command_table table = {"Tabs", commands, COUNT_OF(commands)};

const struct feature tabs_feature = {.tables = {&table}};
