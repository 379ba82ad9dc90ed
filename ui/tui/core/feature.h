/*
 * A feature is a folder of features/ and a line in shell/features.c. This is all that the core and
 * the shell know of it. Any part may be left out. Hooks run in the order of that list.
 */
#pragma once

#include "tui/core/view.h"

struct status_text {
	struct style style;
	char text[REF_ENDPOINT_SIZE];  /* left empty, the item is not shown */
	char extra[REF_ENDPOINT_SIZE]; /* follows it, muted */
};

/* A few words in the middle of the status line, about the view that has the focus. */
struct status_item {
	const char *name; /* under `status` in the config, which gives their order */
	void (*describe)(const struct view *view, struct status_text *out);
	/* From 1 to 9. Where room is short, the lowest goes first. A part with 0 always stays. */
	int extra_priority, text_priority;
};

struct feature {
	const struct command_table *tables[5];
	struct status_item status[5];
	const struct view_type *saved_view; /* a kind of pane that comes back with the layout */

	/* Of its state, which starts zero-filled and outlasts all else in the app: see `app_state`.
	 */
	size_t state_size;
	/* Before there is any pane. What it puts in the app's scope goes with the app. */
	void (*start)(struct app *app);
	/* What else of its own comes back with the layout: each gets the layout's whole object. */
	void (*save)(struct app *app, json_t *layout);
	void (*restore)(struct app *app, const json_t *layout);
	/* Views have come, gone or moved, or the focus has. */
	void (*settled)(struct app *app);
	/* The inventory, the config or the outer terminal's colours have changed. */
	void (*refresh)(struct app *app);
	/* Over the views and the status line, and beneath a dialog. */
	void (*draw)(struct app *app, struct area screen);

	/* A key is about to go to the focused view; or was the prefix, or the key after it. */
	void (*key_pressed)(struct app *app, struct key key, bool is_command);
	/* Returns true to keep an event from the focused view. */
	bool (*take_input)(struct app *app, const struct input_event *event);
	/*
	 * Returns true to decide about a paste from outside in a later turn, by calling `decided`.
	 * Further input waits for that. If it takes too long, `scope` goes and the text is pasted.
	 */
	bool (*take_paste)(struct app *app, struct scope *scope, struct span text,
	                   void (*decided)(struct app *app, bool taken));

	/* Whether leaving now would cut something short. */
	bool (*is_busy)(struct app *app);
	/* The loop has stopped. It may still use `app_exit_summary` and `app_delay_exit`. */
	void (*leaving)(struct app *app);
};
