/* The mouse: it focuses, drags borders and picks tabs, and otherwise goes to the view under it. */
#pragma once

#include "tty/input.h"
#include "tui/layout/geometry.h"

struct app;

/* What a button went down on, which keeps the mouse until it comes up. Zero-filled is nothing. */
struct pointer {
	struct border border;
	int pane;
};

void pointer_input(struct pointer *pointer, struct app *app, const struct input_event *event);
