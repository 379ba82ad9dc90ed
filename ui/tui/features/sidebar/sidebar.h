/*
 * The side panes: every endpoint's sandboxes, and below them the chosen sandbox's jobs. Its subject
 * is what is selected. Without the focus, the selection follows the focused pane.
 */
#pragma once

#include "tui/core/view.h"

NEVER_NULL struct view *sidebar_create(struct app *app);
/* Call when the focus may have moved. */
void sidebar_follow(struct view *view);
