/* The middle of the status line: the features' items, and the notice if that fits. */
#pragma once

#include "tui/core/feature.h"

/*
 * What does not fit is left out, the least important first. The notice goes there too if it leaves
 * room for the items that must stay: returns whether it did.
 */
bool status_items_draw(struct app *app, struct area row);
