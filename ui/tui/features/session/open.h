/* Putting things in panes. Each of these also moves the focus there. */
#pragma once

#include "tui/core/view.h"

enum placement {
	PLACE_HERE, /* in the focused pane, whose job runs on */
	PLACE_TAB,  /* this and the next two use the focused pane too, if it is vacant */
	PLACE_BESIDE,
	PLACE_BELOW,
};

/* Takes over `view`. Where there is no room to split, says so and destroys it. */
void open_view(struct app *app, struct view *view, enum placement placement);
/* Goes to the pane that shows the job, if one does. */
void open_job(struct app *app, const struct job_ref *job, enum placement placement);
/* Goes to a pane of that sandbox; or opens its newest running session; or starts a shell. */
void open_sandbox(struct app *app, const struct sandbox_ref *sandbox, enum placement placement);
/* A new shell in the sandbox of the view that has the focus, and in its directory. */
void open_shell(struct app *app, enum placement placement);
/* A session of the local sandbox `default`, which is made if need be. */
void open_default(struct app *app);

/* What the options ask for; or the default sandbox, if nothing was restored. */
void open_first(struct app *app);
/* For when the last pane has gone. */
void open_vacancy(struct app *app);
