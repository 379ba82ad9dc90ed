/* The whole screen: what goes where, and painting it from back to front. */
#pragma once

struct app;

void compose_arrange(struct app *app);
void compose_paint(struct app *app);
