/* Links that this TUI relays, and knowing who else shares a session. */
#pragma once

#include "tui/app/view.h"

struct sharing;

/* It goes with the app's scope, and its links with it. */
NEVER_NULL struct sharing *sharing_create(struct app *app);

/* Asks how to share the session or, if it is shared from here, what to do with its link. */
void sharing_offer(struct sharing *sharing, const struct job_ref *job);
/* Whether the view's session is shared, by whomever. Cheap enough for every frame. */
bool sharing_viewers(struct sharing *sharing, const struct view *view, size_t *viewers);
/* Makes the next answer a fresh one. */
void sharing_refresh(struct sharing *sharing);
/* How many links would die with the TUI. */
size_t sharing_link_count(const struct sharing *sharing);
