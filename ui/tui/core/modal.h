/* A dialog on screen, and what to do with its answer. The newest one takes all input. */
#pragma once

#include "base/list.h"
#include "tui/widgets/dialog.h"

struct app;
struct modal;

/* Returns false to keep the dialog open, as after `prompt_complain`. It may open another. */
typedef bool modal_accepted(struct modal *modal);

struct modal {
	struct list link;
	struct app *app;
	struct scope *scope; /* ends with the dialog, answered or not */
	struct dialog *dialog;
	modal_accepted *accepted;

	struct command_run *run; /* that opened it, or NULL */

	/* The opener's to set. */
	void *context;
	void (*cancelled)(struct modal *modal);
	void (*refresh)(struct modal *modal); /* as for a view */
	bool lists_every_job;                 /* the inventory is to watch every running sandbox */
};

/*
 * Takes over `dialog`, which may be NULL if the caller sets it at once. It also closes when
 * `parent` is destroyed. `accepted` may be NULL. A command uses `run_open` and its like instead.
 */
NEVER_NULL struct modal *modal_open(struct app *app, struct scope *parent, struct dialog *dialog,
                                    modal_accepted *accepted);
/* Takes over `dialog`, and destroys the one before it. */
void modal_set_dialog(struct modal *modal, struct dialog *dialog);
/* In a box that `run_open_waiting` opened. */
void modal_show_progress(struct modal *waiting, const char *format, ...) PRINTF_LIKE(2, 3);
void modal_close(struct modal *modal);
/* NULL if none is open. */
struct modal *modal_top(const struct app *app);
/* The event may end the modal, and so free it. */
void modal_input(struct modal *modal, const struct input_event *event);
/* Shows in a prompt why its text will not do. Returns false, for `accepted` to return. */
bool modal_refuse(struct modal *modal, const struct error *error);
