/*
 * Reading and writing below one folder. Names may come from anywhere: none leads out of the folder,
 * by "..", by being absolute or through a symbolic link. All of these block.
 */
#pragma once

#include "tree/file.h"
#include "tree/manifest.h"

enum {
	/* What a copy keeps of a mode: never setuid, setgid or sticky. */
	COPIED_MODE_BITS = 0777,
	/*
	 * Files in /proc and /sys give 0 or a page as their size, whatever they hold. So a file
	 * that is said to be this small is read to its end, in one go, since each read may differ.
	 */
	UNSURE_SIZE_MAX = 64 * 1024,
	/* The most that such a file may turn out to hold. */
	UNSURE_CONTENTS_MAX = 32 * 1024 * 1024,
};

struct root;

/* Links in `path` itself are followed. With `create`, its last part is made if it is missing. */
struct root *root_open(const char *path, bool create, struct error *error);
void root_close(struct root *root);

/*
 * The folder that holds `name`, borrowed until the next call, and in `*last` the name within it.
 * The name "." is the root itself. Returns -1 with errno set.
 */
int root_parent(struct root *root, const char *name, const char **last);
/* Opens a regular file for reading, and describes it. Returns -1 with errno set. */
int root_open_file(struct root *root, const char *name, struct entry *entry);

/*
 * Makes a folder, link or file with the entry's mode and time. A folder may be there already. A
 * link or file takes the place of any other link or file, and only once it is whole.
 */
bool root_put(struct root *root, const struct entry *entry, struct span contents,
              struct error *error);
/* Waits until all that was written to the folder's file system is on the disk. */
bool folder_sync(const char *path, struct error *error);

/* Describes `last` in `folder`, and where it leads if it is a link. Sets errno on failure. */
bool entry_read_at(int folder, const char *last, const char *name, struct entry *entry);
/* Gives an open file the entry's mode and time. Sets errno on failure. */
bool entry_apply(const struct entry *entry, int fd);
/* Like rename(2), but a path that is taken is EEXIST. */
bool rename_to_free_path(const char *path, const char *new_path);
