/* Recording the pane with the focus, and saving its past. Each asks for a file first. */
#pragma once

#include <stdbool.h>

struct app;

/* Stops a recording that is running. */
void saving_toggle_recording(struct app *app, bool keystrokes);
void saving_ask_for_past(struct app *app);
