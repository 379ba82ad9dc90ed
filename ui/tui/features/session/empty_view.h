/* What is left when the last pane has been closed. */
#pragma once

#include "tui/core/view.h"

NEVER_NULL struct view *empty_view_create(struct app *app);
bool view_is_empty(const struct view *view);
