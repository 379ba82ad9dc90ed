/*
 * The running TUI: what views and commands share. Whatever changes it says so with `app_redraw` or
 * `app_changed`, and the screen follows before the loop next sleeps.
 */
#pragma once

#include "loop/scope.h"
#include "tty/device/tty.h"
#include "tui/core/feature.h"
#include "tui/core/notice.h"
#include "tui/core/options.h"
#include "tui/core/screen.h"
#include "tui/core/workspace.h"

/* What the core needs of the shell. */
struct app_shell {
	const struct feature *const *features; /* ending with NULL */
	struct keymap *(*create_keymap)(void);
	void (*input)(struct app *app, const struct input_event *event);
	/* Sees that there is a pane, sets the screen's regions, and places or hides every view. */
	void (*arrange)(struct app *app);
	void (*paint)(struct app *app);
};

/* Takes over the terminal, and starts the features. NULL if there is no usable terminal. */
struct app *app_create(const struct tui_options *options, const struct app_shell *shell,
                       struct error *error);
/* After the loop has stopped: tells the features, and waits for them. False after `app_fail`. */
bool app_conclude(struct app *app, struct error *error);
void app_destroy(struct app *app);

/* Each of these lasts as long as the app does. */
const struct tui_options *app_options(const struct app *app);
struct client *app_client(const struct app *app);
struct scope *app_scope(const struct app *app);
struct tty *app_tty(const struct app *app);
struct inventory *app_inventory(const struct app *app);
const struct keymap *app_keymap(const struct app *app);
const struct theme *app_theme(const struct app *app);
struct pacer *app_pacer(const struct app *app);
struct workspace *app_workspace(struct app *app);
struct tui_screen *app_screen(struct app *app);
/* Only a feature's own files ask for its state. */
void *app_state(const struct app *app, const struct feature *feature);
/* Whole, printable lines, which are printed once the terminal has been given back. */
struct buffer *app_exit_summary(struct app *app);

uint64_t app_now(const struct app *app);

/* Leaving now would cut something short, such as a transfer or a question. */
bool app_is_busy(struct app *app);
/* Stops the loop. Every session runs on. */
void app_leave(struct app *app);
/* The same, and `tui_run` fails. */
void app_fail(struct app *app, const struct error *error);
bool app_is_leaving(const struct app *app);
/* Leaving waits until the scope is destroyed, so what runs in it needs a time limit. */
void app_delay_exit(struct app *app, struct scope *scope);

/* Something on screen looks different. */
void app_redraw(struct app *app);
/* Views came or went, or moved, or the focus did. */
void app_changed(struct app *app);
/* Catches up with such changes now. Never from inside a view or a modal. */
void app_settle(struct app *app);
/* Runs `refresh` on every feature, view and modal. */
void app_refresh(struct app *app);
/* Handles an event from the outer terminal. `context` is the app. */
void app_input(void *context, const struct input_event *event);
/* Puts the client's config into effect. Its mistakes become a notice, and the rest of it holds. */
void app_apply_config(struct app *app);

/* To the open dialog, or to a feature that takes it, or to the focused view. */
void app_deliver(struct app *app, const struct input_event *event);
/* The same for a whole paste. It settles the app. */
void app_paste(struct app *app, struct span text);
