/* Commands that resize and rearrange the panes of a tab. */
#include "base/units.h"
#include "tui/core/run.h"
#include "tui/layout/geometry.h"

static struct tab *unzoomed_tab(struct app *app)
{
	struct tab *tab = workspace_tab(app_workspace(app));
	tab->zoomed = false;
	return tab;
}

static void resize(struct command_run *run)
{
	const char *given = run_operand(run);
	uint64_t cells = 1;
	if (given && !parse_number(span_of(given), TERMINAL_MAX_SIZE, &cells)) {
		run_refuse(run, "\"%s\" is not a number of cells", given);
		return;
	}
	struct tab *tab = unzoomed_tab(run->app);
	layout_resize(tab->layout, tab->focus, run->variant, (int)cells);
}

static void swap(struct command_run *run)
{
	struct tab *tab = unzoomed_tab(run->app);
	layout_swap(tab->layout, tab->focus,
	            layout_pane_after(tab->layout, tab->focus, run->variant));
}

static void break_out(struct command_run *run)
{
	workspace_break_out(app_workspace(run->app));
}

static void even_out(struct command_run *run)
{
	layout_even_out(unzoomed_tab(run->app)->layout);
}

static void apply_preset(struct app *app, enum preset preset)
{
	struct tab *tab = unzoomed_tab(app);
	struct pane_list panes = layout_panes(tab->layout);
	layout_destroy(tab->layout);
	tab->layout = preset_build(preset, &panes);
	tab->next_preset = (preset + 1) % PRESET_COUNT;
	notice_show(app, TONE_PLAIN, "Layout: %s", preset_name(preset));
}

static void use_preset(struct command_run *run)
{
	apply_preset(run->app, run->variant);
}

static void next_preset(struct command_run *run)
{
	apply_preset(run->app, workspace_tab(app_workspace(run->app))->next_preset);
}

#define RESIZE(way, key, direction) \
	{ \
		"resize-" way, "C-" key, "Move the border " way, resize, direction, NEEDS_PANES, \
			.repeats = true, .operands = "[CELLS]", .max_operands = 1 \
	}
#define RESIZE_BY_5(way, key) \
	{ \
		"resize-" way "-5", "M-" key, "Move the border " way " by 5", \
			.line = "resize-" way " 5", .repeats = true \
	}

static const struct command commands[] = {
	RESIZE("left", "Left", DIRECTION_LEFT),
	RESIZE("right", "Right", DIRECTION_RIGHT),
	RESIZE("up", "Up", DIRECTION_UP),
	RESIZE("down", "Down", DIRECTION_DOWN),
	RESIZE_BY_5("left", "Left"),
	RESIZE_BY_5("right", "Right"),
	RESIZE_BY_5("up", "Up"),
	RESIZE_BY_5("down", "Down"),
	{"swap-previous", "{", "Swap with the previous pane", swap, -1, NEEDS_PANES},
	{"swap-next", "}", "Swap with the next pane", swap, 1, NEEDS_PANES},
	{"break-pane", "!", "Move the pane to a new tab", break_out, 0, NEEDS_PANES},
	{"even-out", "E", "Even out the panes' sizes", even_out, 0, NEEDS_PANES},
	{"next-layout", "Space", "Use the next layout", next_preset, 0, NEEDS_PANES,
         .synonyms = "select-layout"},
	{"layout-columns", "M-1", "Layout: even columns", use_preset, PRESET_COLUMNS, NEEDS_PANES},
	{"layout-rows", "M-2", "Layout: even rows", use_preset, PRESET_ROWS, NEEDS_PANES},
	{"layout-main-top", "M-3", "Layout: main pane on top", use_preset, PRESET_MAIN_TOP,
         NEEDS_PANES},
	{"layout-main-left", "M-4", "Layout: main pane on the left", use_preset, PRESET_MAIN_LEFT,
         NEEDS_PANES},
	{"layout-tiled", "M-5", "Layout: tiled", use_preset, PRESET_TILED, NEEDS_PANES},
};

static const struct command_table table = {"Arranging panes", commands, COUNT_OF(commands)};

const struct feature arrange_feature = {.tables = {&table}};
