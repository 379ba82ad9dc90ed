/* The tabs and panes as JSON. A pane whose content cannot be saved is left out on the way back. */
#pragma once

#include <jansson.h>
#include <stdbool.h>

struct app;

json_t *saved_layout_write(struct app *app);
/* Into an empty workspace, which stays empty if the shape is wrong. It contacts no sandbox. */
bool saved_layout_read(struct app *app, const json_t *root);
