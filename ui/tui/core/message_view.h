/* A few lines and their keys, in the middle of a pane that has nothing else to show. */
#pragma once

#include "tui/core/view.h"

struct placard {
	enum tone tone; /* of the heading */
	const char *heading;
	const char *text; /* may be NULL */
	const struct hint *hints;
	size_t hint_count;
};

void placard_draw(const struct view *view, const struct placard *placard);
