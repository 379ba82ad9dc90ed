#include "loop/scope.h"

#include <stdlib.h>
#include <string.h>

#include "loop/private.h"

/* Something that a scope owns: a cleanup to run, or a child scope. */
struct scope_entry {
	struct list link;
	scope_callback cleanup; /* NULL for a child */
	void *context;
};

struct scope_block {
	struct list link;
	max_align_t data[];
};

struct scope {
	struct scope_entry in_parent;
	struct loop *loop;
	struct list entries;
	struct list blocks; /* the scope itself is the first */
	struct scope_guard *guards;
	bool dying;
};

struct scope *scope_create_root(struct loop *loop)
{
	struct scope_block *block = xcalloc(1, sizeof(*block) + sizeof(struct scope));
	struct scope *scope = (struct scope *)block->data;
	scope->in_parent.context = scope;
	scope->loop = loop;
	list_init(&scope->entries);
	list_init(&scope->blocks);
	list_append(&scope->blocks, &block->link);
	return scope;
}

struct scope *scope_create(struct scope *parent)
{
	struct scope *scope = scope_create_root(parent->loop);
	list_append(&parent->entries, &scope->in_parent.link);
	return scope;
}

void scope_detach(struct scope *scope)
{
	list_remove(&scope->in_parent.link);
}

/* Memory only moves to `garbage`, so that a cleanup may still touch what went before it. */
static void release(struct scope *scope, struct list *garbage)
{
	scope->dying = true;
	scope_detach(scope);
	for (struct scope_guard *guard = scope->guards; guard; guard = guard->outer)
		guard->scope = NULL;

	while (!list_empty(&scope->entries)) {
		struct scope_entry *newest =
			CONTAINER_OF(scope->entries.previous, struct scope_entry, link);
		list_remove(&newest->link);
		if (newest->cleanup)
			newest->cleanup(newest->context);
		else
			release(newest->context, garbage);
	}
	for (struct list *link; (link = list_pop(&scope->blocks));)
		list_append(garbage, link);
}

void scope_destroy(struct scope *scope)
{
	if (!scope || scope->dying)
		return;
	struct list garbage;
	list_init(&garbage);
	release(scope, &garbage);
	for (struct list *link; (link = list_pop(&garbage));)
		free(CONTAINER_OF(link, struct scope_block, link));
}

struct loop *scope_loop(const struct scope *scope)
{
	return scope->loop;
}

void scope_on_destroy(struct scope *scope, scope_callback cleanup, void *context)
{
	struct scope_entry *entry = scope_alloc(scope, sizeof(*entry));
	entry->cleanup = cleanup;
	entry->context = context;
	list_append(&scope->entries, &entry->link);
}

void *scope_alloc(struct scope *scope, size_t size)
{
	struct scope_block *block = xcalloc(1, sizeof(*block) + size);
	list_append(&scope->blocks, &block->link);
	return block->data;
}

char *scope_strdup(struct scope *scope, const char *text)
{
	if (!text)
		return NULL;
	size_t size = strlen(text) + 1;
	return memcpy(scope_alloc(scope, size), text, size);
}

void scope_guard_begin(struct scope_guard *guard, struct scope *scope)
{
	guard->scope = scope->dying ? NULL : scope;
	guard->outer = scope->guards;
	if (guard->scope)
		scope->guards = guard;
}

bool scope_guard_end(struct scope_guard *guard)
{
	if (guard->scope)
		guard->scope->guards = guard->outer;
	return guard->scope != NULL;
}
