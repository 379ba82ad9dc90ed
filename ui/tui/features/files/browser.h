/* The file browser: this machine and a sandbox, side by side. */
#pragma once

#include "client/transfer/place.h"
#include "tui/core/view.h"

/* On the sandbox of the view with the focus, in its session's directory. */
void browser_open(struct app *app);

/* These do nothing if `browser` is NULL. */
void browser_reload(struct view *browser);
/* Reloads the side that shows `folder`, if one does, and selects `name`, which may be NULL. */
void browser_reveal(struct view *browser, const struct place *folder, const char *name);
