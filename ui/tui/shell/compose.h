/* The whole screen: what goes where, and painting it from back to front. */
#pragma once

struct app;

/* Sets the app's regions, and places or hides every view. */
void screen_arrange(struct app *app);
void screen_paint(struct app *app);
