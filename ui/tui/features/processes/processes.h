/* What the list of a sandbox's processes and the forwarding of its ports share. */
#pragma once

#include "tui/core/run.h"

extern const struct command_table tree_view_keys;

/* A command: shows every process of the subject's sandbox, or closes that view. */
void tree_view_toggle(struct command_run *run);

/* On the same port of this machine's loopback if that is free. A notice says how it went. */
void ports_forward(struct app *app, const struct sandbox_ref *sandbox, int port);
/* The port of this machine that leads to it, or 0. */
int ports_local_port(const struct app *app, const struct sandbox_ref *sandbox, int port);

/* Whether the view shows the URL of a login that waits on that port. */
bool login_is_offered(const struct view *view, int port);
/* A command, but for `*holder`: the scope of the login under way, which a new one replaces. */
void login_complete(struct command_run *run, struct scope **holder);
