/*
 * The running TUI: what views and actions share. Whatever changes it says so with `app_redraw` or
 * `app_changed`, and the screen follows before the loop next sleeps.
 */
#pragma once

#include "base/list.h"
#include "tty/tty.h"
#include "tui/core/notice.h"
#include "tui/core/view.h"
#include "tui/core/workspace.h"
#include "tui/features/detach/lifetimes.h"
#include "tui/shell/tui.h"

enum sidebar_choice {
	SIDEBAR_AS_CONFIGURED,
	SIDEBAR_SHOWN,
	SIDEBAR_HIDDEN,
};

/* Where things are, as of the last `app_settle`. Any may be empty. */
struct regions {
	struct area main; /* all but the status line */
	struct area sidebar, panes, status;
	bool sidebar_docked; /* if not, it floats over the panes while it has the focus */
};

struct app {
	struct tui_options options;
	struct client *client;
	struct scope *scope;
	struct tty *tty;
	struct inventory *inventory;
	struct transfer_queue *transfers;
	struct files *files;
	struct ports *ports;

	struct theme theme;
	struct keymap *keymap;
	struct copy_keys *copy_keys;
	bool mouse;

	struct workspace workspace;
	struct view *sidebar;
	enum sidebar_choice sidebar_choice;
	bool sidebar_focused;
	struct view *cover; /* a stack of full-screen views, or NULL */
	struct list modals;
	struct notice notice;
	struct lifetimes lifetimes;
	struct regions regions;
	struct buffer copied; /* the paste buffer */

	struct calls *calls;
	struct sharing *sharing;
	struct list links;           /* see teaching/links.h */
	struct broadcast *broadcast; /* this and the next are NULL while they are off */
	struct keycast *keycast;
	bool presenting;

	struct router *router;
	struct pacer *pacer;
	struct passphrase *passphrase; /* NULL without stored endpoints */
	struct saver *saver;           /* NULL when the layout is not to be saved */

	const struct action *chosen_action; /* see `action_run_soon` */
	uint64_t opened_ms;
	bool responding; /* to an input event, right now */
	bool unsettled;
	bool leaving;
	int unfinished; /* operations that leaving waits for; each has a time limit */
	struct error failure;
	struct buffer last_words; /* printable lines that start the farewell */
};

/* Takes over the terminal. NULL if there is no usable one. */
struct app *app_create(const struct tui_options *options, struct error *error);
/* After the loop has stopped: saves the layout, and gives `tui_run` its results. */
bool app_conclude(struct app *app, struct buffer *farewell, struct error *error);
void app_destroy(struct app *app);

/* Leaving now would cut something short: a transfer, or a question. */
bool app_is_busy(const struct app *app);
/* Stops the loop. Every session runs on. */
void app_leave(struct app *app);
/* The same, and `tui_run` fails. */
void app_fail(struct app *app, const struct error *error);

/* Something on screen looks different. */
void app_redraw(struct app *app);
/* Views came or went, or moved, or the focus did. */
void app_changed(struct app *app);
/* Catches up with such changes now. Never from inside a view or a modal. */
void app_settle(struct app *app);
/* Runs `refresh` on every view and modal. */
void app_refresh(struct app *app);

uint64_t app_now(const struct app *app);

/* Shows a view over the panes and the side panes, until it closes. */
void app_cover(struct app *app, struct view *view);
/* Closes the covers, and takes the focus from the side panes. */
void app_show_panes(struct app *app);
/* The highest cover that hides all beneath it, or NULL. */
struct view *app_opaque_cover(struct app *app);
/* The one that keys go to, unless a modal is open. */
struct view *app_focused_view(struct app *app);
/* The one whose subject actions apply to: the same, but beneath whatever floats or overlays. */
struct view *app_subject_view(struct app *app);
/* To the paste buffer and the system clipboard, with a notice that starts with `what`. */
void app_copy(struct app *app, const char *what, struct span text);
