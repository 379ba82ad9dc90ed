/* Which sandboxes' jobs the inventory keeps current: those that something on screen needs. */
#pragma once

struct app;

void watchlist_update(struct app *app);
