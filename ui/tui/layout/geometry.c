#include "tui/layout/geometry.h"

#include <stdint.h>
#include <sys/param.h>

enum {
	PANE_MIN_COLS = 4,
	PANE_MIN_ROWS = 2, /* the title and one line */
};

static bool rect_contains(struct rect rect, int x, int y)
{
	return x >= rect.x && x < rect.x + rect.cols && y >= rect.y && y < rect.y + rect.rows;
}

int split_gap(enum split split)
{
	return split == SPLIT_BESIDE ? 1 : 0;
}

int layout_extent(const struct layout *node, enum split split)
{
	return split == SPLIT_BESIDE ? node->rect.cols : node->rect.rows;
}

static int start_of(const struct layout *node, enum split split)
{
	return split == SPLIT_BESIDE ? node->rect.x : node->rect.y;
}

int layout_minimum(const struct layout *node, enum split split)
{
	if (!node->first)
		return split == SPLIT_BESIDE ? PANE_MIN_COLS : PANE_MIN_ROWS;
	int sum = -split_gap(split);
	int largest = 0;
	for (const struct layout *child = node->first; child; child = child->next) {
		int minimum = layout_minimum(child, split);
		sum += minimum + split_gap(split);
		largest = MAX(largest, minimum);
	}
	return node->split == split ? sum : largest;
}

void layout_weigh_by_size(struct layout *parent)
{
	for (struct layout *child = parent->first; child; child = child->next)
		child->weight = MAX(1, layout_extent(child, parent->split));
}

/* The size of `child`, given the room that is left for it and for those after it. */
static int share_of(const struct layout *child, int room)
{
	enum split split = child->parent->split;
	int64_t weights = child->weight;
	int reserved = 0;
	int gaps = 0;
	for (const struct layout *later = child->next; later; later = later->next) {
		weights += later->weight;
		reserved += layout_minimum(later, split);
		gaps += split_gap(split);
	}
	int share = (int)(((int64_t)(room - gaps) * child->weight + weights / 2) / weights);
	share = MIN(share, room - gaps - reserved);
	share = MAX(share, layout_minimum(child, split));
	return MAX(0, MIN(share, room));
}

void layout_arrange(struct layout *root, struct rect rect)
{
	root->rect = rect;
	bool beside = root->split == SPLIT_BESIDE;
	int *start = beside ? &rect.x : &rect.y;
	int *extent = beside ? &rect.cols : &rect.rows;
	int end = *start + *extent;
	for (struct layout *child = root->first; child; child = child->next) {
		*extent = share_of(child, end - *start);
		layout_arrange(child, rect);
		*start = MIN(end, *start + *extent + split_gap(root->split));
	}
}

int layout_pane_at(const struct layout *root, int x, int y)
{
	if (!rect_contains(root->rect, x, y))
		return NO_PANE;
	for (const struct layout *child = root->first; child; child = child->next) {
		if (rect_contains(child->rect, x, y))
			return layout_pane_at(child, x, y);
	}
	return root->pane;
}

int layout_neighbour(struct layout *root, int pane, enum direction direction)
{
	struct rect all = root->rect;
	struct rect from = layout_find(root, pane)->rect;
	if (from.cols == 0 || from.rows == 0)
		return pane;
	int step_x = (direction == DIRECTION_RIGHT) - (direction == DIRECTION_LEFT);
	int step_y = (direction == DIRECTION_DOWN) - (direction == DIRECTION_UP);
	int x = from.x - all.x;
	int y = from.y - all.y;
	for (int steps = step_x ? all.cols : all.rows; steps > 0; steps--) {
		x = (x + step_x + all.cols) % all.cols;
		y = (y + step_y + all.rows) % all.rows;
		/* A line that runs along a border looks at the pane beside the border. */
		int found = layout_pane_at(root, all.x + x, all.y + y);
		if (found == NO_PANE && step_y)
			found = layout_pane_at(root, all.x + x + 1, all.y + y);
		if (found != NO_PANE && found != pane)
			return found;
	}
	return pane;
}

static int last_pane(const struct layout *node)
{
	struct pane_list panes = layout_panes(node);
	return panes.ids[panes.count - 1];
}

struct border layout_border_at(const struct layout *root, int x, int y)
{
	if (!rect_contains(root->rect, x, y))
		return (struct border){NO_PANE};
	int position = root->split == SPLIT_BESIDE ? x : y;
	for (const struct layout *child = root->first; child; child = child->next) {
		int end = start_of(child, root->split) + layout_extent(child, root->split);
		if (position == end && child->next)
			return (struct border){last_pane(child), root->split};
		if (position < end)
			return layout_border_at(child, x, y);
	}
	return (struct border){NO_PANE};
}

/* The nearest node that holds `node` and has a border after it. */
static struct layout *before_border(struct layout *node, enum split split)
{
	for (; node && node->parent; node = node->parent) {
		if (node->parent->split == split && node->next)
			return node;
	}
	return NULL;
}

static void move_border_after(struct layout *node, int cells)
{
	enum split split = node->parent->split;
	int can_shrink = layout_extent(node, split) - layout_minimum(node, split);
	int can_grow = layout_extent(node->next, split) - layout_minimum(node->next, split);
	if (can_shrink < 0 || can_grow < 0)
		return;
	cells = MAX(-can_shrink, MIN(cells, can_grow));
	layout_weigh_by_size(node->parent);
	node->weight += cells;
	node->next->weight -= cells;
}

void layout_drag_border(struct layout *root, struct border border, int x, int y)
{
	struct layout *node = before_border(layout_find(root, border.pane), border.split);
	if (!node)
		return;
	int end = start_of(node, border.split) + layout_extent(node, border.split);
	move_border_after(node, (border.split == SPLIT_BESIDE ? x : y) - end);
}

void layout_resize(struct layout *root, int pane, enum direction direction, int cells)
{
	bool sideways = direction == DIRECTION_LEFT || direction == DIRECTION_RIGHT;
	bool backwards = direction == DIRECTION_LEFT || direction == DIRECTION_UP;
	enum split split = sideways ? SPLIT_BESIDE : SPLIT_BELOW;
	struct layout *node = layout_find(root, pane);
	while (node->parent && node->parent->split != split)
		node = node->parent;
	if (!node->parent)
		return;
	if (!node->next) {
		node = node->parent->first;
		while (node->next->next)
			node = node->next;
	}
	move_border_after(node, backwards ? -cells : cells);
}
