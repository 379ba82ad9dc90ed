#include "client/transfer/source_tree.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/files.h"
#include "base/paths.h"
#include "tree/filter.h"

enum {
	RULE_FILE_MAX_LENGTH = 1024 * 1024
};

static const char ignore_file[] = ".gitignore";
static const char exclude_file[] = ".git/info/exclude";

/* ERROR_PROTOCOL unless every name in a sorted tree is there once, and lies in a listed folder. */
static bool check_shape(const struct manifest *tree, struct error *error)
{
	for (size_t i = 0; i < tree->count; i++) {
		const char *name = tree->items[i].name;
		char *parent_name = path_dirname(name);
		const struct entry *parent = manifest_find(tree, parent_name);
		free(parent_name);
		if (i > 0 && strcmp(name, tree->items[i - 1].name) == 0)
			return error_set(error, ERROR_PROTOCOL,
			                 "refusing a tree that lists \"%s\" twice", name);
		if (!name_is_contained(name) ||
		    (strchr(name, '/') && (!parent || (parent->type != ENTRY_DIRECTORY &&
		                                       parent->type != ENTRY_MISSING))))
			return error_set(error, ERROR_PROTOCOL,
			                 "refusing a tree in which \"%s\" is not inside a "
			                 "directory of its own",
			                 name);
	}
	return true;
}

static void add_rules_from_disk(struct filter *filter, const char *folder, const char *file,
                                const char *above)
{
	char *path = path_join(folder, file);
	struct buffer text = {0};
	struct error ignored;
	if (file_read(path, RULE_FILE_MAX_LENGTH, &text, &ignored))
		filter_add_file(filter, (struct filter_origin){.above = above}, buffer_span(&text));
	buffer_finish(&text);
	free(path);
}

static bool is_repository(const char *folder)
{
	char *path = path_join(folder, ".git");
	bool found = access(path, F_OK) == 0;
	free(path);
	return found;
}

/* A folder in a repository on this machine is also subject to the rules of those above it. */
static void add_rules_above(struct filter *filter, const char *path)
{
	char *tree = realpath(path, NULL);
	struct strv folders = {0};
	for (strv_push(&folders, tree ? tree : "/");
	     !is_repository(folders.items[folders.count - 1]);) {
		if (strcmp(folders.items[folders.count - 1], "/") == 0) {
			strv_finish(&folders);
			break;
		}
		char *parent = path_dirname(folders.items[folders.count - 1]);
		strv_push(&folders, parent);
		free(parent);
	}
	for (size_t i = folders.count; tree && i-- > 1;) {
		const char *above = tree + strlen(folders.items[i]);
		above += *above == '/';
		if (i == folders.count - 1)
			add_rules_from_disk(filter, folders.items[i], exclude_file, above);
		add_rules_from_disk(filter, folders.items[i], ignore_file, above);
	}
	strv_finish(&folders);
	free(tree);
}

static size_t depth_of(const char *name)
{
	size_t depth = 0;
	for (; (name = strchr(name, '/')); name++)
		depth++;
	return depth;
}

static int compare_depths(const void *left, const void *right)
{
	const struct entry *files[] = {left, right};
	size_t ranks[2];
	for (size_t i = 0; i < 2; i++)
		ranks[i] = strcmp(files[i]->name, exclude_file) == 0 ? 0
		                                                     : depth_of(files[i]->name) + 1;
	return ranks[0] < ranks[1] ? -1 : ranks[0] > ranks[1];
}

/* Those of deeper folders come later, and so override. */
static void list_rule_files(const struct manifest *tree, struct manifest *files)
{
	for (size_t i = 0; i < tree->count; i++) {
		const struct entry *entry = &tree->items[i];
		const char *slash = strrchr(entry->name, '/');
		if (entry->type == ENTRY_FILE && entry->size <= RULE_FILE_MAX_LENGTH &&
		    (strcmp(slash ? slash + 1 : entry->name, ignore_file) == 0 ||
		     strcmp(entry->name, exclude_file) == 0))
			manifest_add(files, entry);
	}
	if (files->count > 0)
		qsort(files->items, files->count, sizeof(*files->items), compare_depths);
}

static bool add_bundled_rules(struct filter *filter, struct span bundle, struct error *error)
{
	while (bundle.length > 0) {
		struct entry file;
		struct span text;
		if (!bundle_next(&bundle, &file, &text, error))
			return false;
		bool at_top = !strchr(file.name, '/') || strcmp(file.name, exclude_file) == 0;
		char *folder = path_dirname(file.name);
		filter_add_file(filter, (struct filter_origin){.inside = at_top ? NULL : folder},
		                text);
		free(folder);
		entry_finish(&file);
	}
	return true;
}

static bool add_rules_inside(struct filter *filter, struct volume *volume, const char *path,
                             const struct manifest *tree, struct error *error)
{
	struct manifest files = {0};
	list_rule_files(tree, &files);
	bool added = true;
	for (size_t start = 0, end = 0; added && start < files.count; start = end) {
		end = start +
		      bundle_fit(files.items + start, files.count - start, BUNDLE_TARGET_LENGTH);
		struct manifest batch = {files.items + start, end - start};
		struct buffer bundle = {0};
		added = volume->operations->pack(volume, path, &batch, &bundle, error) &&
		        add_bundled_rules(filter, buffer_span(&bundle), error);
		buffer_finish(&bundle);
	}
	manifest_finish(&files);
	return added;
}

static bool is_wanted(struct copy *copy, const struct filter *filter, const struct entry *entry)
{
	const char *slash = strrchr(entry->name, '/');
	bool is_folder = entry->type == ENTRY_DIRECTORY || entry->type == ENTRY_MISSING;
	if (span_starts_with(span_of(slash ? slash + 1 : entry->name), TEMPORARY_PREFIX) ||
	    filter_excludes(filter, entry->name, is_folder))
		return false;
	if (entry->type == ENTRY_OTHER)
		copy_omit(copy, entry->name, "it is a socket, a pipe or a device", false);
	else if (entry->type == ENTRY_MISSING || (entry->type == ENTRY_LINK && !entry->target))
		copy_omit(copy, entry->name, "it cannot be read", true);
	else
		return true;
	return false;
}

static void keep_wanted(struct copy *copy, const struct filter *filter, struct manifest *tree)
{
	size_t kept = 0;
	for (size_t i = 0; i < tree->count;) {
		struct entry entry = tree->items[i++];
		/* Many rules and many names take a while, and a cancel must not wait for that. */
		if (copy_thread_check(copy->thread, &(struct error){0}) &&
		    is_wanted(copy, filter, &entry)) {
			entry.mode &= COPIED_MODE_BITS;
			tree->items[kept++] = entry;
			continue;
		}
		while (i < tree->count && name_is_below(tree->items[i].name, entry.name))
			entry_finish(&tree->items[i++]);
		entry_finish(&entry);
	}
	tree->count = kept;
}

bool source_tree_list(struct copy *copy, const char *path, struct manifest *tree,
                      struct error *error)
{
	struct volume *from = copy->from;
	if (!from->operations->list_tree(from, path, tree, error) || !check_shape(tree, error))
		return false;

	struct filter filter = {0};
	bool surveyed = true;
	if (copy->options.gitignore) {
		if (!from->sandbox && copy->source.path && !copy->options.archive)
			add_rules_above(&filter, path);
		surveyed = add_rules_inside(&filter, from, path, tree, error);
	}
	for (const char *const *pattern = copy->options.excludes; pattern && *pattern; pattern++)
		filter_add_pattern(&filter, *pattern);
	if (surveyed)
		keep_wanted(copy, &filter, tree);
	filter_finish(&filter);
	return surveyed && copy_thread_check(copy->thread, error);
}
