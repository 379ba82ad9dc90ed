/* Where each input event goes: to a dialog, to a command, or to a view. */
#pragma once

#include "tui/core/feature.h"

extern const struct feature router_feature;

void router_input(struct app *app, const struct input_event *event);
/* The prefix was pressed, and the next key will be a command. */
bool router_awaits_command(const struct app *app);
bool router_is_dragging(const struct app *app);
