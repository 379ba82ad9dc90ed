/*
 * How the panes of one tab share the screen: a tree whose leaves are pane ids. It knows nothing
 * of what panes show. A pane's first row is its title, which also parts it from the pane above;
 * panes side by side have a column between them.
 */
#pragma once

#include <stdbool.h>

#include "base/alloc.h"

enum {
	NO_PANE = 0,
	LAYOUT_MAX_PANES = 64,
};

struct rect {
	int x, y, cols, rows;
};

enum split {
	SPLIT_BESIDE,
	SPLIT_BELOW,
};

enum direction {
	DIRECTION_LEFT,
	DIRECTION_RIGHT,
	DIRECTION_UP,
	DIRECTION_DOWN,
};

/* A leaf, or two or more children that are each split the other way. Read it freely. */
struct layout {
	struct layout *parent;
	int pane; /* NO_PANE unless this is a leaf */
	enum split split;
	struct layout *first, *next;
	int weight;       /* its share of the parent; it outlasts a screen too small to honour it */
	struct rect rect; /* as last arranged; empty where there was no room */
};

/* Pane ids in reading order. */
struct pane_list {
	int ids[LAYOUT_MAX_PANES];
	int count;
};

NEVER_NULL struct layout *layout_create(int pane);
void layout_destroy(struct layout *root);
/* Makes `child` the last child of `parent`, which then owns it. */
void layout_adopt(struct layout *parent, struct layout *child, int weight);

struct layout *layout_find(struct layout *root, int pane);
struct pane_list layout_panes(const struct layout *root);
/* The next in reading order, or with a `step` of -1 the one before. It wraps around. */
int layout_pane_after(const struct layout *root, int pane, int step);

/* Whether the arranged pane is large enough to become two. */
bool layout_can_split(struct layout *root, int pane, enum split split);
/* Gives the second half of `pane` to `added`. */
void layout_split(struct layout *root, int pane, enum split split, int added);
/* `pane` must not be the only one. Returns the pane that takes its place. */
int layout_remove(struct layout *root, int pane);
void layout_swap(struct layout *root, int pane, int other);
void layout_even_out(struct layout *root);
