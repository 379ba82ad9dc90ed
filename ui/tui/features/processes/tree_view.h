/* Every process of a sandbox, to signal, to stop, or to forward the port of. */
#pragma once

struct app;

/* Of the sandbox of the view with the focus. If it is open already, this closes it. */
void tree_view_open(struct app *app);
