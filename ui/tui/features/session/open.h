/* Putting things in panes. Each of these also moves the focus there. */
#pragma once

#include "tui/core/view.h"

enum placement {
	PLACE_HERE, /* in the focused pane, whose job runs on */
	PLACE_TAB,  /* this and the next two use the focused pane too, if it is empty */
	PLACE_BESIDE,
	PLACE_BELOW,
};

/* Takes over `view`. Where there is no room to split, says so and destroys it. */
void open_view(struct app *app, struct view *view, enum placement placement);
/* Goes to the pane that shows the job, if one does. */
void open_job(struct app *app, const struct job_ref *job, enum placement placement);
/* Goes to a pane of that sandbox; or opens its newest running session; or starts a shell. */
void open_sandbox(struct app *app, const struct sandbox_ref *sandbox, enum placement placement);
/* A new shell in the subject's sandbox; and in its directory, if its view `from` is not NULL. */
void open_shell(struct app *app, const struct job_ref *subject, const struct view *from,
                enum placement placement);
/* In the focused pane: a new session with the command, name and directory of one that is over. */
void open_again(struct app *app, const struct sandbox_ref *sandbox, const struct job *job);
/* A session of the local sandbox `default`, which is made if need be. */
void open_default(struct app *app);
