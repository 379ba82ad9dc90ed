#include "tui/core/app.h"
#include "tui/core/groups.h"
#include "tui/layout/geometry.h"

enum {
	STRIDE_CELLS = 5
};

static struct tab *unzoomed_tab(struct app *app)
{
	struct tab *tab = workspace_tab(&app->workspace);
	tab->zoomed = false;
	return tab;
}

static void nudge(struct app *app, int direction)
{
	struct tab *tab = unzoomed_tab(app);
	layout_resize(tab->layout, tab->focus, direction, 1);
}

static void stride(struct app *app, int direction)
{
	struct tab *tab = unzoomed_tab(app);
	layout_resize(tab->layout, tab->focus, direction, STRIDE_CELLS);
}

static void swap(struct app *app, int step)
{
	struct tab *tab = unzoomed_tab(app);
	layout_swap(tab->layout, tab->focus, layout_pane_after(tab->layout, tab->focus, step));
}

static void break_out(struct app *app, int unused)
{
	workspace_break_out(&app->workspace);
}

static void even_out(struct app *app, int unused)
{
	layout_even_out(unzoomed_tab(app)->layout);
}

static void use_preset(struct app *app, int preset)
{
	struct tab *tab = unzoomed_tab(app);
	struct pane_list panes = layout_panes(tab->layout);
	layout_destroy(tab->layout);
	tab->layout = preset_build(preset, &panes);
	tab->next_preset = (preset + 1) % PRESET_COUNT;
	notice_show(app, TONE_PLAIN, "Layout: %s", preset_name(preset));
}

static void next_preset(struct app *app, int unused)
{
	use_preset(app, workspace_tab(&app->workspace)->next_preset);
}

#define RESIZE(name, keys, summary, run, direction) \
	{ \
		name, keys, summary, run, direction, NEEDS_PANES, .repeats = true \
	}

static const struct action actions[] = {
	RESIZE("resize-left", "C-Left", "Move the border left", nudge, DIRECTION_LEFT),
	RESIZE("resize-right", "C-Right", "Move the border right", nudge, DIRECTION_RIGHT),
	RESIZE("resize-up", "C-Up", "Move the border up", nudge, DIRECTION_UP),
	RESIZE("resize-down", "C-Down", "Move the border down", nudge, DIRECTION_DOWN),
	RESIZE("resize-left-5", "M-Left", "Move the border left by 5", stride, DIRECTION_LEFT),
	RESIZE("resize-right-5", "M-Right", "Move the border right by 5", stride, DIRECTION_RIGHT),
	RESIZE("resize-up-5", "M-Up", "Move the border up by 5", stride, DIRECTION_UP),
	RESIZE("resize-down-5", "M-Down", "Move the border down by 5", stride, DIRECTION_DOWN),
	{"swap-previous", "{", "Swap with the previous pane", swap, -1, NEEDS_PANES},
	{"swap-next", "}", "Swap with the next pane", swap, 1, NEEDS_PANES},
	{"break-pane", "!", "Move the pane to a new tab", break_out, 0, NEEDS_PANES},
	{"even-out", "E", "Even out the panes' sizes", even_out, 0, NEEDS_PANES},
	{"next-layout", "Space", "Use the next layout", next_preset, 0, NEEDS_PANES},
	{"layout-columns", "M-1", "Layout: even columns", use_preset, PRESET_COLUMNS, NEEDS_PANES},
	{"layout-rows", "M-2", "Layout: even rows", use_preset, PRESET_ROWS, NEEDS_PANES},
	{"layout-main-top", "M-3", "Layout: main pane on top", use_preset, PRESET_MAIN_TOP,
         NEEDS_PANES},
	{"layout-main-left", "M-4", "Layout: main pane on the left", use_preset, PRESET_MAIN_LEFT,
         NEEDS_PANES},
	{"layout-tiled", "M-5", "Layout: tiled", use_preset, PRESET_TILED, NEEDS_PANES},
};

const struct action_group arrangement_actions = {"Arranging panes", actions, COUNT_OF(actions)};
