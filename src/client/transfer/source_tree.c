#include "client/transfer/source_tree.h"

#include <string.h>

#include "client/transfer/git_rules.h"
#include "tree/filter.h"
#include "tree/name.h"

struct source_filter {
	struct copy *copy;
	struct filter excludes;
	struct git_rules *git; /* NULL unless what git ignores is to be left out */
};

/*
 * ERROR_PROTOCOL unless every name in a sorted listing is there once, and lies in one of `folders`.
 * With `has_top`, it may lie in the top folder too.
 */
static bool check_shape(const struct manifest *listing, const struct manifest *folders,
                        bool has_top, struct error *error)
{
	for (size_t i = 0; i < listing->count; i++) {
		const char *name = listing->items[i].name;
		const struct entry *parent = manifest_find_parent(folders, name);
		if (i > 0 && strcmp(name, listing->items[i - 1].name) == 0)
			return error_set(error, ERROR_PROTOCOL,
			                 "refusing a tree that lists \"%s\" twice", name);
		bool is_held =
			parent ? parent->type == ENTRY_DIRECTORY || parent->type == ENTRY_MISSING
			       : has_top && !strchr(name, '/');
		if (!name_is_contained(name) || !is_held)
			return error_set(
				error, ERROR_PROTOCOL,
				"refusing a tree in which \"%s\" is not inside a directory of its own",
				name);
	}
	return true;
}

static bool is_wanted(struct source_filter *filter, const struct entry *entry)
{
	bool is_folder = entry->type == ENTRY_DIRECTORY || entry->type == ENTRY_MISSING;
	if (span_starts_with(span_of(name_last_part(entry->name)), TEMPORARY_PREFIX) ||
	    filter_match(&filter->excludes, entry->name, is_folder) == FILTER_EXCLUDED ||
	    (filter->git &&
	     ignore_rules_match(git_rules_found(filter->git), entry->name, is_folder)))
		return false;
	if (entry->type == ENTRY_OTHER || entry->type == ENTRY_UNCHANGED)
		copy_omit(filter->copy, entry->name, "it is a socket, a pipe or a device", false);
	else if (entry->type == ENTRY_MISSING || (entry->type == ENTRY_LINK && !entry->target))
		copy_omit(filter->copy, entry->name, "it cannot be read", true);
	else
		return true;
	return false;
}

/* Drops from a sorted listing what is not wanted, and all that lies below that. */
static bool keep_wanted(struct source_filter *filter, struct manifest *listing, struct error *error)
{
	struct entry dropped = {0};
	size_t kept = 0;
	bool goes_on = true;
	for (size_t i = 0; i < listing->count; i++) {
		struct entry *entry = &listing->items[i];
		entry->mode &= filter->copy->to->mode_bits;
		/* Many rules and many names take a while, and a cancel must not wait for that. */
		goes_on = goes_on && copy_thread_check(filter->copy->thread, error);
		if (!goes_on || (dropped.name && name_is_below(entry->name, dropped.name))) {
			entry_finish(entry);
		} else if (is_wanted(filter, entry)) {
			listing->items[kept++] = *entry;
		} else {
			entry_finish(&dropped);
			dropped = *entry;
		}
	}
	entry_finish(&dropped);
	listing->count = kept;
	return goes_on;
}

/* Lists `folders`, or with NULL the whole tree, and adds to `tree` what is wanted of that. */
static bool add_listing(struct source_filter *filter, const char *path,
                        const struct manifest *folders, struct manifest *tree, struct error *error)
{
	struct copy *copy = filter->copy;
	struct manifest listing = {0};
	bool added = volume_list(copy->from, path, folders, &listing, error) &&
	             check_shape(&listing, folders ? folders : &listing, !folders, error) &&
	             (!filter->git || git_rules_read(filter->git, &listing, error)) &&
	             keep_wanted(filter, &listing, error) &&
	             manifest_take_all(tree, &listing, error);
	manifest_finish(&listing);
	return added;
}

/* One level at a time, so that a folder that is left out is never opened, wherever it is. */
static bool add_levels(struct source_filter *filter, const char *path, struct manifest *tree,
                       struct error *error)
{
	struct manifest folders = {0};
	manifest_add(&folders, &(struct entry){".", ENTRY_DIRECTORY});
	bool added = true;
	while (added && folders.count > 0) {
		size_t first = tree->count;
		added = add_listing(filter, path, &folders, tree, error);
		manifest_finish(&folders);
		for (size_t i = first; added && i < tree->count; i++) {
			if (tree->items[i].type == ENTRY_DIRECTORY)
				manifest_add(&folders, &tree->items[i]);
		}
	}
	manifest_sort(tree);
	return added;
}

bool source_tree_list(struct copy *copy, const char *path, struct manifest *tree,
                      struct error *error)
{
	struct source_filter filter = {copy};
	if (!copy_has_rules(copy))
		return add_listing(&filter, path, NULL, tree, error);

	for (const char *const *pattern = copy->options.excludes; pattern && *pattern; pattern++)
		filter_add_pattern(&filter.excludes, *pattern);
	bool listed = (!copy->options.gitignore ||
	               (filter.git = git_rules_create(copy->from, path, error))) &&
	              add_levels(&filter, path, tree, error);
	git_rules_destroy(filter.git);
	filter_finish(&filter.excludes);
	return listed;
}
