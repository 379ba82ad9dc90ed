/* A dialog on screen, and what to do with its answer. The newest one takes all input. */
#pragma once

#include "base/list.h"
#include "client/core/ref.h"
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

	/* The opener's to set. */
	struct job_ref subject; /* starts as the subject of the focused view */
	void *context;
	void (*cancelled)(struct modal *modal);
	void (*refresh)(struct modal *modal); /* as for a view */
	bool lists_every_job;                 /* the inventory is to watch every running sandbox */
};

/* Takes over `dialog`, which may be NULL if the caller sets it at once. `accepted` may be NULL. */
NEVER_NULL struct modal *modal_open(struct app *app, struct dialog *dialog,
                                    modal_accepted *accepted);
/* A box that says what is being waited for. Dismissing it cancels what runs in its scope. */
NEVER_NULL struct modal *modal_open_waiting(struct app *app, const char *title,
                                            const char *message);
void modal_show_progress(struct modal *waiting, const char *format, ...) PRINTF_LIKE(2, 3);
void modal_close(struct modal *modal);
/* NULL if none is open. */
struct modal *modal_top(const struct app *app);
/* The event may end the modal, and so free it. */
void modal_input(struct modal *modal, const struct input_event *event);
/* Shows in a prompt why its text will not do. Returns false, for `accepted` to return. */
bool modal_refuse(struct modal *modal, const struct error *error);
