/* Copy mode's state, shared by its keys, its mouse and its drawing. */
#pragma once

#include "tui/features/copy/copy_keys.h"
#include "tui/features/copy/copy_mode.h"
#include "tui/features/copy/finder.h"
#include "tui/features/copy/motion.h"
#include "tui/features/copy/selection.h"

enum {
	MOST_COPY_HINTS = 8
};

struct copy_mode {
	const struct terminal *live;
	const struct copy_keys *keys;
	const struct copy_callbacks *callbacks;
	void *context;

	struct area body;
	struct frozen_view view;
	struct selection selection;
	struct finder finder;
	bool passing;
	bool done;
	const char *remark; /* why the last key did nothing; or NULL */

	int count; /* typed before a motion */
	struct character_jump jump;
	bool awaiting_character;

	bool dragging;
	struct mouse pointer;
	struct loop_timer *drag_timer;

	struct hint hints[MOST_COPY_HINTS];
	struct key_name hint_keys[MOST_COPY_HINTS];
};

struct copy_action {
	const char *name;
	const char *keys; /* the usual ones, with spaces between */
	const char *summary;
	void (*run)(struct copy_mode *copy, int argument);
	int argument;
	bool repeats; /* as often as the count says */
};

/* The table ends with an entry that has no name. */
const struct copy_action *copy_actions(void);
/* NULL if the key is not bound. */
const struct copy_action *copy_keys_find(const struct copy_keys *keys, struct key key);
/* The first key of the action with that name. False if it has none. */
bool copy_keys_first(const struct copy_keys *keys, const char *action, struct key *key);

/* Hands the selected text to the owner, if there is any, and ends the selection. */
void copy_selection(struct copy_mode *copy);
void copy_take_mouse(struct copy_mode *copy, const struct input_event *event);
/* Scrolls on while a drag rests beyond the pane's top or bottom. */
void copy_continue_drag(void *context);
