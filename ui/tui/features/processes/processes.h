/* A sandbox's processes and ports in the TUI: what the rest of it needs to know. */
#pragma once

#include "tui/core/run.h"

struct ports;

extern const struct action_group process_actions;

/* The forwarded ports, and those on offer. It goes with the app's scope. */
struct ports *ports_create(struct app *app);
/* Call when the focus may have moved: new ports are noticed in the sandbox that has it. */
void ports_follow_focus(struct ports *ports);
