#include "client/transfer/git_rules.h"

#include <stdlib.h>
#include <string.h>

#include "base/paths.h"
#include "base/text.h"
#include "client/transfer/git_config.h"
#include "tree/git_index.h"

enum {
	/* For each file of rules or of config, and for all rules together. */
	TEXT_MAX_LENGTH = 16 * 1024 * 1024
};

struct git_rules {
	struct volume *volume;
	const char *path;
	char *whole_path;
	char *user_excludes; /* what core.excludesFile is if it is not set */
	char *home;
	struct buffer user_config; /* in a sandbox: the files that come before a repository's own */
	struct ignore_rules *found;
	size_t text_length;
};

static bool look_at(const struct git_rules *rules, const char *folder, const char *name,
                    struct entry *entry, struct error *error)
{
	char *path = path_join(folder, name);
	bool looked = rules->volume->operations->stat(rules->volume, path, entry, error);
	free(path);
	return looked;
}

/* Adds nothing if there is no such file. */
static bool read_file(const struct git_rules *rules, const char *folder, const char *name,
                      size_t limit, struct buffer *out, struct error *error)
{
	struct volume *volume = rules->volume;
	char *path = path_join(folder, name);
	struct entry file;
	bool read =
		volume->operations->stat(volume, path, &file, error) &&
		(file.type != ENTRY_FILE || file.size == 0 ||
	         volume_reader_drain(volume->operations->open_reader(
					     volume, (struct location){path}, 0, file.size, error),
	                             limit, out, error) ||
	         error_wrap(error, "cannot read %s", path));
	free(path);
	return read;
}

static bool add_text(struct git_rules *rules, struct filter *filter, struct span text,
                     struct error *error)
{
	rules->text_length += text.length;
	if (rules->text_length > TEXT_MAX_LENGTH)
		return error_set(error, ERROR_LIMIT, "there are more than %d MiB of ignore rules",
		                 TEXT_MAX_LENGTH >> 20);
	filter_add_file(filter, text);
	return true;
}

static bool add_file(struct git_rules *rules, struct filter *filter, const char *folder,
                     const char *name, struct error *error)
{
	struct buffer text = {0};
	bool added = read_file(rules, folder, name, TEXT_MAX_LENGTH, &text, error) &&
	             add_text(rules, filter, buffer_span(&text), error);
	buffer_finish(&text);
	return added;
}

/* The folder that a file in `folder` names after `prefix`, or else `fallback`, to free; or NULL. */
static char *follow(const struct git_rules *rules, const char *folder, const char *name,
                    const char *prefix, const char *fallback, struct error *error)
{
	struct buffer text = {0};
	char *path = NULL;
	if (read_file(rules, folder, name, TEXT_MAX_LENGTH, &text, error)) {
		struct span named = span_trim(span_after(buffer_span(&text), strlen(prefix)));
		char *relative =
			named.length > 0 ? xstrndup(named.data, named.length) : xstrdup(fallback);
		path = path_join(folder, relative);
		free(relative);
	}
	buffer_finish(&text);
	return path;
}

static bool read_index(struct git_rules *rules, const char *top, const char *git_folder,
                       struct error *error)
{
	struct buffer index = {0}, shared = {0};
	struct manifest names = {0};
	char id[CHECKSUM_SIZE] = "";
	bool read = read_file(rules, git_folder, "index", GIT_INDEX_MAX_LENGTH, &index, error) &&
	            (index.length == 0 || git_index_read(buffer_span(&index), &names, id, error));
	if (read && id[0]) {
		char *name = xasprintf("sharedindex.%s", id);
		read = read_file(rules, git_folder, name, GIT_INDEX_MAX_LENGTH, &shared, error) &&
		       git_index_read_shared(buffer_span(&index), buffer_span(&shared), &names,
		                             error);
		free(name);
	}
	for (size_t i = 0; read && i < names.count; i++) {
		if (name_is_contained(names.items[i].name) &&
		    !ignore_rules_track(rules->found, top, names.items[i].name))
			read = error_set(error, ERROR_LIMIT,
			                 "it has more files than one copy can take");
	}
	manifest_finish(&names);
	buffer_finish(&index);
	buffer_finish(&shared);
	return read || error_wrap(error, "git's index in %s", git_folder);
}

static bool add_config_file(const struct git_rules *rules, const char *folder, const char *name,
                            struct buffer *text, struct error *error)
{
	buffer_append_byte(text, '\n');
	return read_file(rules, folder, name, TEXT_MAX_LENGTH, text, error);
}

static bool read_config(const struct git_rules *rules, const char *top, const char *common,
                        struct git_config *config, struct error *error)
{
	struct copy_thread *thread = rules->volume->thread;
	if (rules->volume->is_local)
		return git_config_of_folder(thread, common ? top : "/", config, error);
	struct buffer text = {0};
	buffer_append_span(&text, buffer_span(&rules->user_config));
	bool read = (!common || add_config_file(rules, common, "config", &text, error)) &&
	            git_config_of_text(thread, buffer_span(&text), config, error);
	buffer_finish(&text);
	return read;
}

/* `common` is the git folder that all worktrees of the repository share; NULL if there is none. */
static bool add_top(struct git_rules *rules, const char *top, const char *common,
                    struct error *error)
{
	struct git_config config = {xstrdup(rules->user_excludes)};
	bool added = read_config(rules, top, common, &config, error);
	struct filter *excludes = ignore_rules_add_top(rules->found, top, config.ignores_case);
	const char *file = config.excludes_file;
	bool in_home = span_starts_with(span_of(file), "~/");
	added = added &&
	        (!*file || add_file(rules, excludes, in_home ? rules->home : top,
	                            in_home ? file + 2 : file, error)) &&
	        (!common || add_file(rules, excludes, common, "info/exclude", error));
	free(config.excludes_file);
	return added;
}

/* Sets `*found` if `top` is the top of a repository, a linked worktree or a submodule. */
static bool add_repository(struct git_rules *rules, const char *top, bool *found,
                           struct error *error)
{
	char *git_folder = follow(rules, top, ".git", "gitdir:", ".git", error), *common = NULL;
	struct entry head;
	bool added = git_folder && look_at(rules, git_folder, "HEAD", &head, error);
	*found = added && head.type == ENTRY_FILE;
	if (*found)
		added = (common = follow(rules, git_folder, "commondir", "", ".", error)) &&
		        add_top(rules, top, common, error) &&
		        read_index(rules, top, git_folder, error);
	free(common);
	free(git_folder);
	return added;
}

/* Looks for the repository that the tree is in, and adds the rules from there down to the tree. */
static bool add_surroundings(struct git_rules *rules, struct error *error)
{
	struct strv folders = {0};
	strv_push(&folders, rules->whole_path);
	bool found = false, added;
	while ((added = add_repository(rules, folders.items[folders.count - 1], &found, error)) &&
	       !found && strlen(folders.items[folders.count - 1]) > 1) {
		char *parent = path_dirname(folders.items[folders.count - 1]);
		strv_push(&folders, parent);
		free(parent);
	}
	for (size_t i = 1; added && found && i < folders.count; i++)
		added = add_file(rules, ignore_rules_add_folder(rules->found, folders.items[i]),
		                 folders.items[i], ".gitignore", error);
	strv_finish(&folders);
	return added && (found || add_top(rules, rules->whole_path, NULL, error));
}

static bool find_user_files(struct git_rules *rules, struct error *error)
{
	struct volume *volume = rules->volume;
	const char *config_home = volume->is_local ? getenv("XDG_CONFIG_HOME") : NULL;
	rules->user_excludes =
		path_join(config_home && *config_home ? config_home : "~/.config", "git/ignore");
	rules->home = volume->operations->find_home(volume, error);
	if (!rules->home && error->kind == ERROR_NOT_FOUND)
		rules->home = xstrdup("/nonexistent");
	struct buffer *text = &rules->user_config;
	return rules->home &&
	       (volume->is_local ||
	        (add_config_file(rules, "/etc", "gitconfig", text, error) &&
	         add_config_file(rules, rules->home, ".config/git/config", text, error) &&
	         add_config_file(rules, rules->home, ".gitconfig", text, error)));
}

struct git_rules *git_rules_create(struct volume *volume, const char *path, struct error *error)
{
	struct git_rules *rules = xmalloc(sizeof(*rules));
	*rules = (struct git_rules){volume, path, volume->operations->resolve(path)};
	rules->found = ignore_rules_create(rules->whole_path);
	if (find_user_files(rules, error) && add_surroundings(rules, error))
		return rules;
	git_rules_destroy(rules);
	return NULL;
}

void git_rules_destroy(struct git_rules *rules)
{
	if (!rules)
		return;
	ignore_rules_destroy(rules->found);
	buffer_finish(&rules->user_config);
	free(rules->whole_path);
	free(rules->user_excludes);
	free(rules->home);
	free(rules);
}

/* The whole path of the folder that holds `name`, to free. */
static char *folder_of(const struct git_rules *rules, const char *name)
{
	char *path = path_join(rules->whole_path, name), *folder = path_dirname(path);
	free(path);
	return folder;
}

static bool add_bundle(struct git_rules *rules, struct span bundle, struct error *error)
{
	bool added = true;
	while (added && bundle.length > 0) {
		struct entry file;
		struct span text;
		if (!bundle_next(&bundle, &file, &text, error))
			return false;
		char *folder = folder_of(rules, file.name);
		added = add_text(rules, ignore_rules_add_folder(rules->found, folder), text, error);
		free(folder);
		entry_finish(&file);
	}
	return added;
}

static bool add_ignore_files(struct git_rules *rules, const struct manifest *files,
                             struct error *error)
{
	struct volume *volume = rules->volume;
	bool added = true;
	for (size_t start = 0; added && start < files->count;) {
		struct manifest batch = {files->items + start};
		batch.count = bundle_fit(batch.items, files->count - start, BUNDLE_TARGET_LENGTH);
		start += batch.count;
		struct buffer bundle = {0};
		added = (batch.items->size <= TEXT_MAX_LENGTH ||
		         error_set(error, ERROR_LIMIT, "%s has more than %d MiB of rules",
		                   batch.items->name, TEXT_MAX_LENGTH >> 20)) &&
		        volume->operations->pack(volume, rules->path, &batch, &bundle, error) &&
		        add_bundle(rules, buffer_span(&bundle), error);
		buffer_finish(&bundle);
	}
	return added;
}

bool git_rules_read(struct git_rules *rules, const struct manifest *level, struct error *error)
{
	struct manifest files = {0};
	bool read = true, found;
	for (size_t i = 0; read && i < level->count; i++) {
		const struct entry *entry = &level->items[i];
		const char *slash = strrchr(entry->name, '/');
		if (entry->type == ENTRY_FILE &&
		    text_equals(slash ? slash + 1 : entry->name, ".gitignore"))
			manifest_add(&files, entry);
		if (slash && text_equals(slash, "/.git") && !name_is_in_git_folder(entry->name)) {
			char *top = folder_of(rules, entry->name);
			read = add_repository(rules, top, &found, error);
			free(top);
		}
	}
	read = read && add_ignore_files(rules, &files, error);
	manifest_finish(&files);
	return read;
}

struct ignore_rules *git_rules_found(const struct git_rules *rules)
{
	return rules->found;
}
