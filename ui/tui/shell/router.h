/* Where each input event goes: to a modal, to an action, or to a view. */
#pragma once

#include "tty/input.h"

struct app;
struct router;

/* It goes with the app's scope. */
NEVER_NULL struct router *router_create(struct app *app);

void router_input(struct router *router, const struct input_event *event);
/* Pastes into whatever has the focus. It settles the app: see `app_settle`. */
void router_paste(struct router *router, struct span text);
/* Tells the panes that lost and gained the focus, if it has moved. */
void router_follow_focus(struct router *router);

/* The prefix was pressed, and the next key will be a command. */
bool router_awaits_command(const struct router *router);
/* The terminal's window has the focus, as far as it has told. */
bool router_has_outer_focus(const struct router *router);
bool router_is_dragging(const struct router *router);
