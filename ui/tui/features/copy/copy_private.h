/* Copy mode's state, shared by its keys, its mouse and its drawing. */
#pragma once

#include "tui/core/run.h"
#include "tui/features/copy/copy_mode.h"
#include "tui/features/copy/finder.h"
#include "tui/features/copy/motion.h"
#include "tui/features/copy/selection.h"

struct copy_mode {
	const struct terminal *live;
	const struct keymap *keymap;
	const struct copy_callbacks *callbacks;
	void *context;

	struct area body;
	struct frozen_view view;
	struct text_selection selection;
	struct copy_search finder;
	bool mouse_only;
	bool done;
	const char *remark; /* why the last key did nothing; or NULL */

	int count; /* typed before a motion */
	struct character_jump jump;
	bool awaiting_character;

	bool dragging;
	struct mouse pointer;
	struct loop_timer *drag_timer, *count_timer;
};

void copy_take_mouse(struct copy_mode *copy, const struct input_event *event);
/* Scrolls on while a drag rests beyond the pane's top or bottom. */
void copy_continue_drag(void *context);
