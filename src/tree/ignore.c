#include "tree/ignore.h"

#include <stdlib.h>
#include <string.h>

#include "base/paths.h"
#include "base/text.h"
#include "tree/manifest.h"
#include "tree/name.h"

struct folder_rules {
	struct filter own;      /* its .gitignore */
	bool is_ignored;        /* it is entered only for the tracked files that it holds */
	bool is_top;            /* of a repository */
	struct filter excludes; /* of a top */
};

struct ignore_rules {
	char *tree;
	/* Its keys: tracked files and the folders that hold them; true once that has mattered. */
	json_t *tracked;
	size_t tracked_length;
	json_t *folder_numbers; /* places in `folders`, by path */
	struct folder_rules *folders;
	size_t count, capacity;
};

struct ignore_rules *ignore_rules_create(const char *tree)
{
	struct ignore_rules *rules = xmalloc(sizeof(*rules));
	*rules = (struct ignore_rules){xstrdup(tree), json_object(),
	                               .folder_numbers = json_object()};
	return rules;
}

void ignore_rules_destroy(struct ignore_rules *rules)
{
	if (!rules)
		return;
	for (size_t i = 0; i < rules->count; i++) {
		filter_finish(&rules->folders[i].own);
		filter_finish(&rules->folders[i].excludes);
	}
	json_decref(rules->tracked);
	json_decref(rules->folder_numbers);
	free(rules->folders);
	free(rules->tree);
	free(rules);
}

/* A path's key has no slash at its end, so the key of "/" is empty. */
static struct folder_rules *find_folder(const struct ignore_rules *rules, const char *path)
{
	const json_t *number =
		json_object_get(rules->folder_numbers, strcmp(path, "/") ? path : "");
	return number ? &rules->folders[json_integer_value(number)] : NULL;
}

/* The pointer holds until the next call. */
static struct folder_rules *add_folder(struct ignore_rules *rules, const char *path)
{
	struct folder_rules *found = find_folder(rules, path);
	if (found)
		return found;
	json_object_set_new_nocheck(rules->folder_numbers, strcmp(path, "/") ? path : "",
	                            json_integer((json_int_t)rules->count));
	rules->folders = xgrow(rules->folders, &rules->capacity, rules->count + 1, sizeof(*found));
	rules->folders[rules->count] = (struct folder_rules){0};
	return &rules->folders[rules->count++];
}

/* Shortens `path` to the next folder above it that has rules, and returns those; or NULL. */
static const struct folder_rules *climb(const struct ignore_rules *rules, char *path)
{
	const struct folder_rules *found = NULL;
	while (!found && name_go_up(path))
		found = find_folder(rules, path);
	return found;
}

struct filter *ignore_rules_add_top(struct ignore_rules *rules, const char *top, bool ignores_case)
{
	struct folder_rules *folder = add_folder(rules, top);
	folder->is_top = true;
	folder->is_ignored = false;
	folder->own.ignores_case = folder->excludes.ignores_case = ignores_case;
	return &folder->excludes;
}

/* It treats case as the folders above it do. */
struct filter *ignore_rules_add_folder(struct ignore_rules *rules, const char *folder)
{
	struct folder_rules *inner = add_folder(rules, folder);
	char *above = xstrdup(folder);
	for (const struct folder_rules *outer = inner; outer && !outer->is_top;) {
		outer = climb(rules, above);
		inner->own.ignores_case = outer && outer->own.ignores_case;
	}
	free(above);
	return &inner->own;
}

bool ignore_rules_track(struct ignore_rules *rules, const char *top, const char *name)
{
	char *path = path_join(top, name);
	while (strlen(path) > strlen(top) && !json_object_get(rules->tracked, path)) {
		json_object_set_new_nocheck(rules->tracked, path, json_null());
		rules->tracked_length += strlen(path);
		name_go_up(path);
	}
	free(path);
	return json_object_size(rules->tracked) <= MANIFEST_MAX_COUNT &&
	       rules->tracked_length <= MANIFEST_MAX_TEXT_LENGTH;
}

bool name_is_in_git_folder(const char *name)
{
	return span_starts_with(span_of(name), ".git/") || strstr(name, "/.git/");
}

/* The nearest folder's rules count first. */
static bool is_excluded(const struct ignore_rules *rules, const char *path, bool is_directory)
{
	char *above = xstrdup(path);
	enum filter_verdict verdict = FILTER_NO_RULE;
	for (const struct folder_rules *folder; !verdict && (folder = climb(rules, above));) {
		const char *name = path + strlen(above) + 1;
		verdict = folder->is_ignored ? FILTER_EXCLUDED
		                             : filter_match(&folder->own, name, is_directory);
		if (folder->is_top) {
			verdict = verdict ? verdict
			                  : filter_match(&folder->excludes, name, is_directory);
			break;
		}
	}
	free(above);
	return verdict == FILTER_EXCLUDED;
}

bool ignore_rules_match(struct ignore_rules *rules, const char *name, bool is_directory)
{
	char *path = path_join(rules->tree, name);
	bool ignored = !text_equals(strrchr(path, '/'), "/.git") && !name_is_in_git_folder(name) &&
	               is_excluded(rules, path, is_directory);
	if (ignored && json_object_get(rules->tracked, path)) {
		ignored = false;
		json_object_set_new_nocheck(rules->tracked, path, json_true());
		if (is_directory)
			add_folder(rules, path)->is_ignored = true;
	}
	free(path);
	return ignored;
}

json_t *ignore_rules_to_json(const struct ignore_rules *rules)
{
	json_t *folders = json_array(), *tracked = json_array(), *value;
	const char *path;
	json_object_foreach (rules->folder_numbers, path, value) {
		const struct folder_rules *folder = &rules->folders[json_integer_value(value)];
		json_array_append_new(
			folders,
			json_pack("{so sb sb sb so so}", "path", json_path(path), "isTop",
		                  folder->is_top, "isIgnored", folder->is_ignored, "ignoresCase",
		                  folder->own.ignores_case, "own", filter_to_json(&folder->own),
		                  "excludes", filter_to_json(&folder->excludes)));
	}
	json_object_foreach (rules->tracked, path, value) {
		if (json_is_true(value))
			json_array_append_new(tracked, json_path(path));
	}
	return json_pack("{so so}", "folders", folders, "tracked", tracked);
}

struct ignore_rules *ignore_rules_from_json(const char *tree, const json_t *object)
{
	struct ignore_rules *rules = ignore_rules_create(tree);
	size_t i;
	const json_t *item;
	json_array_foreach (json_object_get(object, "folders"), i, item) {
		char *path = json_path_value(json_object_get(item, "path"));
		struct folder_rules *folder = add_folder(rules, path ? path : tree);
		folder->is_top = json_get_flag(item, "isTop");
		folder->is_ignored = json_get_flag(item, "isIgnored");
		folder->own.ignores_case = folder->excludes.ignores_case =
			json_get_flag(item, "ignoresCase");
		filter_add_json(&folder->own, json_object_get(item, "own"));
		filter_add_json(&folder->excludes, json_object_get(item, "excludes"));
		free(path);
	}
	json_array_foreach (json_object_get(object, "tracked"), i, item) {
		char *path = json_path_value(item);
		json_object_set_new_nocheck(rules->tracked, path, json_true());
		free(path);
	}
	return rules;
}
