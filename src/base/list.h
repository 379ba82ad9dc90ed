/* A circular list whose links live inside the items. */
#pragma once

#include <stdbool.h>

#include "base/alloc.h"

/* Both the head of a list and the link in an item. */
struct list {
	struct list *previous, *next;
};

void list_init(struct list *head);
bool list_empty(const struct list *head);
size_t list_count(const struct list *head);
void list_append(struct list *head, struct list *link);
/* Harmless on a link that is zero-filled or was already removed. */
void list_remove(struct list *link);
/* Removes and returns the first link, or NULL. */
struct list *list_pop(struct list *head);

/* Declares `item`. The body may remove `item`, and no other. */
/* NOLINTBEGIN(bugprone-macro-parentheses): a declaration cannot have them */
#define LIST_FOR_EACH(type, item, head, member) \
	for (type *item = CONTAINER_OF((head)->next, type, member), *item##_next; \
	     &item->member != (head) && \
	     (item##_next = CONTAINER_OF(item->member.next, type, member), true); \
	     item = item##_next)
/* NOLINTEND(bugprone-macro-parentheses) */
