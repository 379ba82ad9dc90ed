/* Layouts: lists of commands that bring up tabs and panes. */
#pragma once

#include "command/chain.h"
#include "store/project_file.h"

struct app;

/*
 * Checks the file's layout against `table`, and makes it a chain that starts with a new tab. One
 * that is `confined` may only open and arrange panes of its own sandbox, and type into those.
 */
bool layout_compile(const struct project_file *file, const struct command *const *table,
                    bool confined, struct chain *chain, struct error *error);
/* Closes every pane, and runs the layout of the app's options. */
void layout_bring_up(struct app *app);
