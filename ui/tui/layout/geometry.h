/* Where a layout's panes are on screen, and moving the borders between them. */
#pragma once

#include "tui/layout/layout.h"

/* A border is named by a pane that lies before it: to its left, or above it. */
struct border {
	int pane; /* NO_PANE for none */
	enum split split;
};

/* Sets every node's `rect`. The functions below read what this left. */
void layout_arrange(struct layout *root, struct rect rect);

int layout_pane_at(const struct layout *root, int x, int y);
/* Past the edge it wraps around, as in tmux. Returns `pane` if there is no other that way. */
int layout_neighbour(struct layout *root, int pane, enum direction direction);
struct border layout_border_at(const struct layout *root, int x, int y);

/* Both stop where a pane would become too small. Arrange again afterwards. */
void layout_drag_border(struct layout *root, struct border border, int x, int y);
/* Moves the border after the pane, or for the last one the border before it. */
void layout_resize(struct layout *root, int pane, enum direction direction, int cells);

/* The cells between neighbours. */
int split_gap(enum split split);
/* A node's size, and the least that it can do with, in the way that `split` divides. */
int layout_extent(const struct layout *node, enum split split);
int layout_minimum(const struct layout *node, enum split split);
/* Makes each child's weight its present size, so that weights can be changed by cells. */
void layout_weigh_by_size(struct layout *parent);
