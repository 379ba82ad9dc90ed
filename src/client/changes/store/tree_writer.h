/* Makes a tree from another and some edits, through `git fast-import`. No file is touched. */
#pragma once

#include <stdint.h>

#include "client/changes/store/file_change.h"
#include "client/changes/store/git.h"

/* The calls that return false leave the cause for tree_writer_finish. */
struct tree_writer {
	struct git_process process;
	struct buffer unsent, removals, additions;
	size_t blobs;
};

/* Always call tree_writer_finish. */
void tree_writer_start(struct tree_writer *writer, const struct git *git);

/* All removals come first, whatever the order of the calls. A folder goes whole. */
void tree_writer_remove(struct tree_writer *writer, const char *path);
void tree_writer_put(struct tree_writer *writer, const char *path, unsigned mode,
                     const struct object_id *id);
bool tree_writer_put_bytes(struct tree_writer *writer, const char *path, unsigned mode,
                           struct span contents);

/* The same in steps. Exactly `size` bytes must follow; the last step may be left out. */
void tree_writer_begin_blob(struct tree_writer *writer, uint64_t size);
bool tree_writer_add_bytes(struct tree_writer *writer, struct span bytes);
void tree_writer_put_blob(struct tree_writer *writer, const char *path, unsigned mode);

/* `*tree` is the one to edit, or none, and becomes the result. With NULL all is given up. */
bool tree_writer_finish(struct tree_writer *writer, struct object_id *tree, struct error *error);

/* Makes `changes` in `*tree`; or with `undoes`, takes them back. */
bool tree_edit(const struct git *git, struct object_id *tree, const struct file_changes *changes,
               bool undoes, struct error *error);
