/* The current tab on screen: its panes' places, their title rows and the borders between them. */
#pragma once

struct app;
struct view;

void panes_arrange(struct app *app);
/* `focused` is the view that has the keyboard, wherever it is, or NULL. */
void panes_draw(struct app *app, const struct view *focused);
