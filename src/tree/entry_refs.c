#include "tree/entry_refs.h"

#include <stdlib.h>

void entry_refs_finish(struct entry_refs *refs)
{
	free(refs->items);
	*refs = (struct entry_refs){0};
}

void entry_refs_add(struct entry_refs *refs, struct entry *entry)
{
	refs->items = xgrow(refs->items, &refs->capacity, refs->count + 1, sizeof(struct entry *));
	refs->items[refs->count++] = entry;
}

void entry_refs_add_all(struct entry_refs *refs, const struct manifest *manifest)
{
	for (size_t i = 0; i < manifest->count; i++)
		entry_refs_add(refs, &manifest->items[i]);
}

static int compare_names(const void *left, const void *right)
{
	return manifest_compare((*(struct entry *const *)left)->name,
	                        (*(struct entry *const *)right)->name);
}

void entry_refs_sort(struct entry_refs *refs)
{
	if (refs->count > 0)
		qsort(refs->items, refs->count, sizeof(struct entry *), compare_names);
}

struct entry **entry_refs_find(const struct entry_refs *refs, const char *name)
{
	if (refs->count == 0)
		return NULL;
	const struct entry *key = &(struct entry){.name = (char *)name};
	return bsearch(&key, refs->items, refs->count, sizeof(struct entry *), compare_names);
}
