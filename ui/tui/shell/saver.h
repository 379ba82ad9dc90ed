/*
 * Keeps the layout on disk as it changes, so that it also outlasts a kill. Writes happen off the
 * loop. Of several clients, the one that last changed its layout is the one that is restored.
 */
#pragma once

#include "base/error.h"

struct app;
struct saver;

/*
 * Fills the app's empty workspace from the file. The saver goes with the app's scope. NULL, after
 * a notice, if the file is damaged or too new: it is then left alone.
 */
struct saver *saver_restore(struct app *app);
/* Starts writing the layout, if it differs from what was last written. */
void saver_update(struct saver *saver);
/* After the loop has stopped: waits until the layout as it is now has been written. */
bool saver_flush(struct saver *saver, struct error *error);
