/* Commands that resize and rearrange the panes of a tab. */
#include "base/units.h"
#include "tui/core/run.h"
#include "tui/layout/geometry.h"

enum {
	ARRANGES = NEEDS_PANES | ACTS_ON_PANE | FITS_PROJECTS
};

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

static void move_pane(struct command_run *run)
{
	struct workspace *workspace = app_workspace(run->app);
	int index = run_ask_index(
		run, &(struct prompt_spec){"Move the pane", "To the tab with this number:"}, "tab",
		workspace->tab_count);
	if (index < 0)
		return;
	struct tab *tab = &workspace->tabs[index];
	enum split split = arguments_has(&run->arguments, "below") ? SPLIT_BELOW : SPLIT_BESIDE;
	/* A hidden tab has the sizes of when it was last shown, or none. */
	layout_arrange(tab->layout, workspace_tab(workspace)->layout->rect);
	if ((size_t)index == workspace->current)
		run_refuse(run, "The pane is in tab %d already", index + 1);
	else if (!layout_can_split(tab->layout, tab->focus, split))
		run_refuse(run, "No room for another pane");
	else
		workspace_move_pane(workspace, (size_t)index, split);
}

static const struct flag move_flags[] = {{"below", 0, NULL, "below that tab's pane, not beside it"},
                                         {0}};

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
		"resize-" way, "C-" key, "Move the border " way, resize, direction, ARRANGES, \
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
	{"swap-previous", "{", "Swap with the previous pane", swap, -1, ARRANGES},
	{"swap-next", "}", "Swap with the next pane", swap, 1, ARRANGES},
	{"break-pane", "!", "Move the pane to a new tab", break_out, 0, ARRANGES},
	{"move-pane", NULL, "Move the pane to another tab", move_pane, 0,
         NEEDS_TABS | ACTS_ON_PANE | FITS_PROJECTS, .synonyms = "join-pane", .operands = "[TAB]",
         .max_operands = 1, .flags = move_flags},
	{"even-out", "E", "Even out the panes' sizes", even_out, 0, ARRANGES},
	{"next-layout", "Space", "Use the next layout", next_preset, 0, ARRANGES,
         .synonyms = "select-layout"},
	{"layout-columns", "M-1", "Layout: even columns", use_preset, PRESET_COLUMNS, ARRANGES},
	{"layout-rows", "M-2", "Layout: even rows", use_preset, PRESET_ROWS, ARRANGES},
	{"layout-main-top", "M-3", "Layout: main pane on top", use_preset, PRESET_MAIN_TOP,
         ARRANGES},
	{"layout-main-left", "M-4", "Layout: main pane on the left", use_preset, PRESET_MAIN_LEFT,
         ARRANGES},
	{"layout-tiled", "M-5", "Layout: tiled", use_preset, PRESET_TILED, ARRANGES},
};

static const struct command_table table = {"Arranging panes", commands, COUNT_OF(commands)};

const struct feature arrange_feature = {.tables = {&table}};
