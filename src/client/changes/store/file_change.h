/* What differs between two states of a project's files. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* Git's name for a file's contents, or for one state of all the files (a tree). Empty is none. */
struct object_id {
	char hex[65];
};

/* The modes that git knows. A file that is not there has 0. */
enum {
	GIT_MODE_FILE = 0100644,
	GIT_MODE_PROGRAM = 0100755,
	GIT_MODE_LINK = 0120000,
};

enum file_change_kind {
	FILE_ADDED,
	FILE_MODIFIED,
	FILE_DELETED,
	FILE_RENAMED,
};

/* Paths start at the project's top. They come from the sandbox: make them printable. */
struct file_change {
	enum file_change_kind kind;
	char *path;
	char *old_path; /* the same text, unless it was renamed */
	unsigned old_mode, new_mode;
	struct object_id old_id, new_id;
	size_t added, removed; /* lines */
	bool is_binary;
	bool runs_unasked; /* an editor, a shell, git or CI may run it once it is applied */
};

/* In git's order of paths. Zero-filled is empty. */
struct file_changes {
	struct file_change *items;
	size_t count, capacity;
};

void file_changes_finish(struct file_changes *list);
/* Adds a copy. */
void file_changes_add(struct file_changes *list, const struct file_change *change);
/* "added", "modified", "deleted" or "renamed". */
const char *file_change_kind_name(enum file_change_kind kind);
bool object_id_equals(const struct object_id *left, const struct object_id *right);
/* The one that `text` starts with; or none, also for NULL. */
struct object_id object_id_at(const char *text);
