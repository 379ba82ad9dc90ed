/* A few lines and their keys, in the middle of a pane that has nothing else to show. */
#pragma once

#include "tui/core/view.h"

struct message_view {
	enum tone tone; /* of the heading */
	const char *heading;
	const char *text; /* may be NULL */
	struct hint_list hints;
};

void message_view_draw(const struct view *view, const struct message_view *message);
