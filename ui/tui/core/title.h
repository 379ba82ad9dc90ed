/* The row above a pane or a tile: what it shows, and at the right what is the matter with it. */
#pragma once

#include "tui/core/view.h"

enum title_emphasis {
	TITLE_PLAIN,
	TITLE_CURRENT,
	TITLE_CURRENT_OF_MANY, /* marked, so that it stands out with no colour too */
};

void title_draw_line(const struct view *view, struct area row, enum title_emphasis emphasis);
/* Over that line. */
void title_draw_text(struct view *view, struct area row, enum title_emphasis emphasis);
