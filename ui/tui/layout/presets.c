#include "tui/layout/presets.h"

#include <sys/param.h>

static struct layout *create_split(enum split split)
{
	struct layout *node = layout_create(NO_PANE);
	node->split = split;
	return node;
}

static struct layout *build_even(enum split split, const int *ids, int count)
{
	if (count == 1)
		return layout_create(ids[0]);
	struct layout *node = create_split(split);
	for (int i = 0; i < count; i++)
		layout_adopt(node, layout_create(ids[i]), 1);
	return node;
}

static struct layout *build_main(enum split split, const struct pane_list *panes)
{
	enum split across = split == SPLIT_BESIDE ? SPLIT_BELOW : SPLIT_BESIDE;
	struct layout *node = create_split(split);
	layout_adopt(node, layout_create(panes->ids[0]), 3);
	layout_adopt(node, build_even(across, panes->ids + 1, panes->count - 1), 2);
	return node;
}

static struct layout *build_tiled(const struct pane_list *panes)
{
	int columns = 1;
	while (columns * columns < panes->count)
		columns++;
	if (panes->count <= columns)
		return build_even(SPLIT_BESIDE, panes->ids, panes->count);
	struct layout *node = create_split(SPLIT_BELOW);
	for (int i = 0; i < panes->count; i += columns) {
		int count = MIN(columns, panes->count - i);
		layout_adopt(node, build_even(SPLIT_BESIDE, panes->ids + i, count), 1);
	}
	return node;
}

struct layout *preset_build(enum preset preset, const struct pane_list *panes)
{
	if (panes->count == 1)
		return layout_create(panes->ids[0]);
	switch (preset) {
	case PRESET_COLUMNS:
		return build_even(SPLIT_BESIDE, panes->ids, panes->count);
	case PRESET_ROWS:
		return build_even(SPLIT_BELOW, panes->ids, panes->count);
	case PRESET_MAIN_TOP:
		return build_main(SPLIT_BELOW, panes);
	case PRESET_MAIN_LEFT:
		return build_main(SPLIT_BESIDE, panes);
	default:
		return build_tiled(panes);
	}
}

const char *preset_name(enum preset preset)
{
	static const char *const names[PRESET_COUNT] = {
		[PRESET_COLUMNS] = "even columns",
		[PRESET_ROWS] = "even rows",
		[PRESET_MAIN_TOP] = "main pane on top",
		[PRESET_MAIN_LEFT] = "main pane on the left",
		[PRESET_TILED] = "tiled",
	};
	return names[preset];
}
