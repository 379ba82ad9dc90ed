/* The middle of the status line: the focused pane's target, link and network, and transfers. */
#pragma once

#include "tty/canvas.h"

struct app;

/*
 * What does not fit is shortened, and then left out, the least important first. The app's notice
 * goes there too if it leaves room for the link and transfers: returns whether it did.
 */
bool status_facts_draw(struct app *app, struct area row);
