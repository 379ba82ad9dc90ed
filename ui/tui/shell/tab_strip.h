/* The row of tabs. Where they do not all fit, it shows those around the current one. */
#pragma once

#include "tty/canvas.h"

struct app;

/* Returns the column after them. */
int tab_strip_draw(struct app *app, struct area area);
/* The tab that is drawn at `col`, if there is one. */
bool tab_strip_find(struct app *app, struct area area, int col, size_t *tab);
