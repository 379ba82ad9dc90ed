#include "base/list.h"

void list_init(struct list *head)
{
	head->previous = head->next = head;
}

bool list_empty(const struct list *head)
{
	return head->next == head;
}

size_t list_count(const struct list *head)
{
	size_t count = 0;
	for (const struct list *link = head->next; link != head; link = link->next)
		count++;
	return count;
}

void list_append(struct list *head, struct list *link)
{
	link->previous = head->previous;
	link->next = head;
	head->previous->next = link;
	head->previous = link;
}

void list_remove(struct list *link)
{
	if (!link->next)
		return;
	link->previous->next = link->next;
	link->next->previous = link->previous;
	link->previous = link->next = NULL;
}

struct list *list_pop(struct list *head)
{
	if (list_empty(head))
		return NULL;
	struct list *first = head->next;
	list_remove(first);
	return first;
}
