/*
 * Keeps the layout on disk as it changes, so that it also outlasts a kill. Writes happen off the
 * loop. Of several clients, the one that last changed its layout is the one that is restored.
 * Each project has a file of its own.
 */
#pragma once

#include "tui/core/feature.h"

extern const struct feature saver_feature;

/*
 * Fills the app's empty workspace from the file, and turns saving on. A file that is damaged or too
 * new gets a notice instead, and is left alone.
 */
void saver_restore(struct app *app);
bool saver_is_on(const struct app *app);
