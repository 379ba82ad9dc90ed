#include "tui/features/processes/processes.h"

#include "tui/core/app.h"
#include "tui/features/processes/ports.h"
#include "tui/features/processes/tree_view.h"

static void show_tree(struct app *app, int unused)
{
	tree_view_open(app);
}

static void choose_port(struct app *app, int unused)
{
	ports_choose(app->ports, &app_subject_view(app)->subject.sandbox);
}

static const struct action actions[] = {
	{"processes", "P", "Show every process of the sandbox", show_tree, 0, NEEDS_SANDBOX,
         "processes"},
	{"ports", "F", "Start or stop forwarding a port", choose_port, 0,
         NEEDS_WRITING | NEEDS_SANDBOX},
};

const struct action_group process_actions = {"Processes and ports", actions, COUNT_OF(actions)};
