#include "client/changes/send.h"

#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/host.h"
#include "base/paths.h"
#include "client/transfer/copy.h"

static bool leads_to_match(const struct strv *patterns, const char *folder)
{
	bool leads = false;
	for (size_t i = 0; !leads && i < patterns->count; i++) {
		const char *pattern = patterns->items[i];
		pattern += span_starts_with(span_of(pattern), "./") ? 2 : pattern[0] == '/';
		for (const char *slash = pattern;
		     !leads && (slash = strchr(slash, '/')) && *++slash;) {
			char *start = xstrndup(pattern, (size_t)(slash - pattern - 1));
			leads = fnmatch(start, folder, strstr(start, "**") ? 0 : FNM_PATHNAME) == 0;
			free(start);
		}
	}
	return leads;
}

struct file_choice {
	const struct strv *patterns;
	struct filter filter;
	struct manifest *chosen;
	/* The folders, of the level above, that matched or lie in one that did. */
	struct manifest whole;
};

/* Sets `next` to the folders to enter. */
static void choose_from_level(struct file_choice *choice, const struct manifest *level,
                              struct manifest *next)
{
	struct manifest whole = {0};
	for (size_t i = 0; i < level->count; i++) {
		const struct entry *entry = &level->items[i];
		bool is_folder = entry->type == ENTRY_DIRECTORY;
		bool matches =
			manifest_find_parent(&choice->whole, entry->name) ||
			filter_match(&choice->filter, entry->name, is_folder) == FILTER_EXCLUDED;
		if (entry->type == ENTRY_OTHER || entry->type == ENTRY_MISSING ||
		    !(matches || (is_folder && leads_to_match(choice->patterns, entry->name))))
			continue;
		manifest_add(choice->chosen, entry);
		if (is_folder)
			manifest_add(next, entry);
		if (is_folder && matches)
			manifest_add(&whole, entry);
	}
	manifest_sort(next);
	manifest_sort(&whole);
	manifest_finish(&choice->whole);
	choice->whole = whole;
}

bool send_choose(struct volume *volume, const char *path, const struct manifest *among,
                 const struct strv *patterns, struct manifest *chosen, struct error *error)
{
	struct file_choice choice = {patterns, .chosen = chosen};
	for (size_t i = 0; i < patterns->count; i++)
		filter_add_pattern(&choice.filter, patterns->items[i]);
	struct manifest folders = {0};
	if (among)
		choose_from_level(&choice, among, &folders);
	else
		manifest_add(&folders, &(struct entry){"."});
	bool listed = true;
	while (listed && folders.count > 0) {
		struct manifest level = {0};
		listed = volume_list(volume, path, &folders, &level, error);
		manifest_finish(&folders);
		choose_from_level(&choice, &level, &folders);
		manifest_finish(&level);
	}
	manifest_finish(&folders);
	manifest_finish(&choice.whole);
	filter_finish(&choice.filter);
	return listed;
}

bool send_between(struct volume *from_volume, const char *from, const struct entry_refs *files,
                  struct volume *to_volume, const char *to, struct error *error)
{
	struct copy copy = {.thread = from_volume->thread, .from = from_volume, .to = to_volume};
	bool copied =
		files->count == 0 ||
		copy_tree(&copy, &(struct tree_copy){from, to, .exists = true, .chosen = files},
	                  error);
	if (!copied && copy.omissions.count > 0 && error->kind == ERROR_SYSTEM)
		error_set(error, ERROR_SYSTEM, "cannot copy %s", copy.omissions.items[0]);
	strv_finish(&copy.omissions);
	return copied;
}

/* Only an attempt that was cut off can have left a file of that name. */
static int create_file(struct root *root, const char *name)
{
	const int flags = O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC;
	const char *last;
	int folder = root_parent(root, name, &last),
	    fd = folder < 0 ? -1 : openat(folder, last, flags, 0600);
	return fd < 0 && errno == EEXIST && unlinkat(folder, last, 0) == 0
	               ? openat(folder, last, flags, 0600)
	               : fd;
}

/* Nothing runs in the sandbox yet, so even a stamp that is moments old can be trusted. */
static bool clone_file(struct copy_thread *thread, int from, const struct entry *source,
                       struct root *root, const char *name, struct entry *listed)
{
	int to = create_file(root, name);
	if (to < 0)
		return false;
	struct stat status;
	bool cloned =
		clone_contents(from, to, (off_t)source->size, copy_thread_is_cancelled, thread) &&
		entry_apply(source, to) && fstat(to, &status) == 0;
	listed->stamp = 0;
	if (cloned && source->size == listed->size && source->modified_ms == listed->modified_ms)
		entry_set_stamp(listed, status.st_ino, status.st_ctim, status.st_ctim.tv_sec + 60);
	return close(to) == 0 && cloned;
}

static bool clone_entry(struct copy_thread *thread, struct root *from, struct entry *entry,
                        struct root *to, char *name, struct strv *omissions, struct error *error)
{
	if (entry->type != ENTRY_FILE) {
		struct entry copy = *entry;
		copy.name = name;
		copy.mode |= S_IRWXU;
		return root_put(to, &copy, span_of(""), error);
	}
	struct entry source = {0};
	int fd = root_open_file(from, entry->name, &source);
	if (fd < 0) {
		entry->stamp = 0;
		strv_push(omissions, entry->name);
		return true;
	}
	bool cloned = clone_file(thread, fd, &source, to, name, entry) ||
	              error_set_errno(error, errno, "cannot copy %s", name);
	entry_finish(&source);
	close(fd);
	return cloned;
}

static bool clone_files(struct copy_job *job, const char *from, struct manifest *files,
                        const char *to, struct strv *omissions, struct error *error)
{
	struct root *source = root_open(from, false, error),
		    *target = source ? root_open(job->sandbox.path, false, error) : NULL;
	bool cloned = target != NULL;
	for (size_t i = 0; cloned && i < files->count; i++) {
		char *name =
			to ? path_join(to, files->items[i].name) : xstrdup(files->items[i].name);
		cloned = clone_entry(job->thread, source, &files->items[i], target, name, omissions,
		                     error) &&
		         copy_thread_check(job->thread, error);
		free(name);
	}
	root_close(source);
	root_close(target);
	return cloned;
}

bool send_files(struct copy_job *job, const char *from, struct manifest *files, const char *to,
                struct strv *omissions, struct error *error)
{
	struct copy_side *sandbox = &job->sandbox;
	if (sandbox->volume->is_local)
		return clone_files(job, from, files, to, omissions, error);
	char *path = to ? path_join(sandbox->path, to) : xstrdup(sandbox->path);
	struct entry_refs refs = {0};
	entry_refs_add_all(&refs, files);
	bool sent = send_between(job->yours.volume, from, &refs, sandbox->volume, path, error);
	entry_refs_finish(&refs);
	free(path);
	return sent;
}
