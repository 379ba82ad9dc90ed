/* A list of entries that manifests own. It takes a twentieth of the memory of a copy of them. */
#pragma once

#include "tree/manifest.h"

/* Zero-filled is empty. It holds until one of those manifests changes. */
struct entry_refs {
	struct entry **items;
	size_t count, capacity;
};

void entry_refs_finish(struct entry_refs *refs);
void entry_refs_add(struct entry_refs *refs, struct entry *entry);
void entry_refs_add_all(struct entry_refs *refs, const struct manifest *manifest);

/* As manifest_sort does. */
void entry_refs_sort(struct entry_refs *refs);
/* A place in the `items` of a sorted list; NULL if no entry has that name. */
struct entry **entry_refs_find(const struct entry_refs *refs, const char *name);
