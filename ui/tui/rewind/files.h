/* Recording the pane with the focus, and saving its past. Each asks for a file first. */
#pragma once

#include <stdbool.h>

struct app;

/* Stops a recording that is running. */
void files_toggle_recording(struct app *app, bool keystrokes);
void files_save_rewind(struct app *app);
