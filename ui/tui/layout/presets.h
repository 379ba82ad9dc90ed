/* tmux's five standard layouts. */
#pragma once

#include "tui/layout/layout.h"

enum preset {
	PRESET_COLUMNS,
	PRESET_ROWS,
	PRESET_MAIN_TOP,
	PRESET_MAIN_LEFT,
	PRESET_TILED,
	PRESET_COUNT,
};

/* A new layout for `panes`, of which there is at least one. The first is the main one. */
NEVER_NULL struct layout *preset_build(enum preset preset, const struct pane_list *panes);
NEVER_NULL const char *preset_name(enum preset preset);
