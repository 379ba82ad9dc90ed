#include "tui/layout/layout.h"

#include <stdlib.h>

#include "tui/layout/geometry.h"

struct layout *layout_create(int pane)
{
	struct layout *node = xcalloc(1, sizeof(*node));
	node->pane = pane;
	node->weight = 1;
	return node;
}

void layout_destroy(struct layout *root)
{
	if (!root)
		return;
	for (struct layout *child = root->first, *next; child; child = next) {
		next = child->next;
		layout_destroy(child);
	}
	free(root);
}

/* The pointer that leads to `child`; with NULL, the one that ends the children. */
static struct layout **link_to(struct layout *parent, const struct layout *child)
{
	struct layout **link = &parent->first;
	while (*link != child)
		link = &(*link)->next;
	return link;
}

void layout_adopt(struct layout *parent, struct layout *child, int weight)
{
	*link_to(parent, NULL) = child;
	child->parent = parent;
	child->weight = weight;
}

struct layout *layout_find(struct layout *root, int pane)
{
	if (!root->first)
		return root->pane == pane ? root : NULL;
	for (struct layout *child = root->first; child; child = child->next) {
		struct layout *found = layout_find(child, pane);
		if (found)
			return found;
	}
	return NULL;
}

static void collect(const struct layout *node, struct pane_list *list)
{
	if (!node->first && list->count < LAYOUT_MAX_PANES)
		list->ids[list->count++] = node->pane;
	for (const struct layout *child = node->first; child; child = child->next)
		collect(child, list);
}

struct pane_list layout_panes(const struct layout *root)
{
	struct pane_list list = {0};
	collect(root, &list);
	return list;
}

int layout_pane_after(const struct layout *root, int pane, int step)
{
	struct pane_list panes = layout_panes(root);
	for (int i = 0; i < panes.count; i++) {
		if (panes.ids[i] == pane)
			return panes.ids[(i + step + panes.count) % panes.count];
	}
	return pane;
}

bool layout_can_split(struct layout *root, int pane, enum split split)
{
	const struct layout *leaf = layout_find(root, pane);
	return layout_panes(root).count < LAYOUT_MAX_PANES &&
	       layout_extent(leaf, split) >= 2 * layout_minimum(leaf, split) + split_gap(split);
}

void layout_split(struct layout *root, int pane, enum split split, int added)
{
	struct layout *leaf = layout_find(root, pane);
	if (!leaf->parent || leaf->parent->split != split) {
		leaf->pane = NO_PANE;
		leaf->split = split;
		layout_adopt(leaf, layout_create(pane), 1);
		layout_adopt(leaf, layout_create(added), 1);
		return;
	}
	layout_weigh_by_size(leaf->parent);
	struct layout *sibling = layout_create(added);
	int room = leaf->weight - split_gap(split);
	sibling->weight = room > 1 ? room / 2 : 1;
	leaf->weight = room > 1 ? room - sibling->weight : 1;
	sibling->parent = leaf->parent;
	sibling->next = leaf->next;
	leaf->next = sibling;
}

/* A node left with one child becomes that child. */
static void absorb_only_child(struct layout *node)
{
	struct layout *only = node->first;
	node->pane = only->pane;
	node->split = only->split;
	node->first = only->first;
	for (struct layout *child = node->first; child; child = child->next)
		child->parent = node;
	free(only);
}

/* Puts the children of `node` in its place, since its parent is split the same way. */
static void dissolve(struct layout *node)
{
	struct layout *parent = node->parent;
	layout_weigh_by_size(parent);
	layout_weigh_by_size(node);
	struct layout **link = link_to(parent, node);
	for (*link = node->first; *link; link = &(*link)->next)
		(*link)->parent = parent;
	*link = node->next;
	free(node);
}

int layout_remove(struct layout *root, int pane)
{
	struct layout *leaf = layout_find(root, pane);
	struct layout *parent = leaf->parent;
	struct layout **link = link_to(parent, leaf);
	struct layout *heir =
		link == &parent->first ? leaf->next : CONTAINER_OF(link, struct layout, next);
	int successor = layout_panes(heir).ids[0];

	heir->weight += leaf->weight;
	*link = leaf->next;
	free(leaf);
	if (!parent->first->next) {
		absorb_only_child(parent);
		if (parent->first && parent->parent)
			dissolve(parent);
	}
	return successor;
}

void layout_swap(struct layout *root, int pane, int other)
{
	struct layout *one = layout_find(root, pane);
	struct layout *two = layout_find(root, other);
	one->pane = other;
	two->pane = pane;
}

void layout_even_out(struct layout *root)
{
	for (struct layout *child = root->first; child; child = child->next) {
		child->weight = 1;
		layout_even_out(child);
	}
}
