/* Knowing whether a session is shared by link, and with how many. */
#pragma once

#include "tui/core/view.h"

struct sharing;

/* It goes with the app's scope. */
NEVER_NULL struct sharing *sharing_create(struct app *app);

/* Whether the view's session is shared, by whomever. Cheap enough for every frame. */
bool sharing_viewers(struct sharing *sharing, const struct view *view, size_t *viewers);
/* Makes the next answer a fresh one. */
void sharing_refresh(struct sharing *sharing);
