#include "tree/manifest.h"

#include <stdlib.h>
#include <string.h>

#include "base/paths.h"

void manifest_finish(struct manifest *manifest)
{
	for (size_t i = 0; i < manifest->count; i++)
		entry_finish(&manifest->items[i]);
	free(manifest->items);
	*manifest = (struct manifest){0};
}

static struct entry *append(struct manifest *manifest, const struct entry *entry)
{
	manifest->items = xgrow(manifest->items, &manifest->capacity, manifest->count + 1,
	                        sizeof(*manifest->items));
	manifest->items[manifest->count] = *entry;
	return &manifest->items[manifest->count++];
}

bool manifest_take(struct manifest *manifest, struct entry *entry, struct error *error)
{
	manifest->text_length += (entry->name ? strlen(entry->name) : 0) +
	                         (entry->target ? strlen(entry->target) : 0);
	if (manifest->count == MANIFEST_MAX_COUNT ||
	    manifest->text_length > MANIFEST_MAX_TEXT_LENGTH) {
		entry_finish(entry);
		error_set(error, ERROR_LIMIT, "there are more than %d files, or %d MiB of names",
		          MANIFEST_MAX_COUNT, MANIFEST_MAX_TEXT_LENGTH >> 20);
		return error_advise(error, "take the folders in it one at a time");
	}
	append(manifest, entry);
	*entry = (struct entry){0};
	return true;
}

bool manifest_take_all(struct manifest *manifest, struct manifest *other, struct error *error)
{
	if (manifest->count == 0) {
		manifest_finish(manifest);
		*manifest = *other;
		*other = (struct manifest){0};
	}
	for (size_t i = 0; i < other->count; i++) {
		if (!manifest_take(manifest, &other->items[i], error))
			return false;
	}
	return true;
}

void manifest_shrink(struct manifest *manifest)
{
	manifest->items = xreallocarray(manifest->items, manifest->count, sizeof(*manifest->items));
	manifest->capacity = manifest->count;
}

struct entry *manifest_add(struct manifest *manifest, const struct entry *entry)
{
	struct entry copy = *entry;
	copy.name = xstrdup(entry->name);
	copy.target = xstrdup(entry->target);
	return append(manifest, &copy);
}

/* A slash sorts before every other byte, or "a.txt" would come between "a" and "a/b". */
static int rank(char byte)
{
	return byte == '/' ? 1 : byte == '\0' ? 0 : (unsigned char)byte + 1;
}

int manifest_compare(const char *left, const char *right)
{
	while (*left && *left == *right) {
		left++;
		right++;
	}
	return rank(*left) - rank(*right);
}

static int compare_names(const void *left, const void *right)
{
	return manifest_compare(((const struct entry *)left)->name,
	                        ((const struct entry *)right)->name);
}

void manifest_sort(struct manifest *manifest)
{
	if (manifest->count > 0)
		qsort(manifest->items, manifest->count, sizeof(*manifest->items), compare_names);
}

struct entry *manifest_find(const struct manifest *manifest, const char *name)
{
	if (manifest->count == 0)
		return NULL;
	struct entry key = {.name = (char *)name};
	return bsearch(&key, manifest->items, manifest->count, sizeof(key), compare_names);
}

struct entry *manifest_find_parent(const struct manifest *manifest, const char *name)
{
	char *parent = path_dirname(name);
	struct entry *found = manifest_find(manifest, parent);
	free(parent);
	return found;
}

bool name_is_contained(const char *name)
{
	if (strlen(name) > MANIFEST_MAX_NAME_LENGTH)
		return false;
	for (const char *part = name;; part++) {
		size_t length = strcspn(part, "/");
		if (length <= 2 && strspn(part, ".") == length)
			return false;
		part += length;
		if (*part == '\0')
			return true;
	}
}

bool name_is_below(const char *name, const char *folder)
{
	size_t length = strlen(folder);
	return strncmp(name, folder, length) == 0 && name[length] == '/';
}
