/* Sessions that call for the user: announcing them, and going to the longest waiting. */
#pragma once

#include "tui/core/view.h"

struct calls;

/* It goes with the app's scope. */
NEVER_NULL struct calls *calls_create(struct app *app);

/* On screen and on the desktop, within the limits on alerts. Presenter mode keeps quiet. */
void calls_announce(struct calls *calls, const struct job_ref *job, const char *reason);
/* Announces those that only the listings tell of. Call when they have changed. */
void calls_refresh(struct calls *calls);
/* Pressed again, it goes on to the one that has waited next longest. */
void calls_answer(struct app *app);
