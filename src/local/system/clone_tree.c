#include "local/system/clone_tree.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "tree/walk.h"

struct tree_clone {
	const struct work *work;
	struct root *from, *to;
	struct manifest folders;
	uint64_t size;
};

static bool is_cancelled(const void *work)
{
	return work_cancelled(work);
}

static bool write_file(struct tree_clone *clone, int from, const struct entry *entry)
{
	const char *last;
	int parent = root_parent(clone->to, entry->name, &last);
	int to = parent < 0 ? -1
	                    : openat(parent, last,
	                             O_WRONLY | O_CREAT | O_TRUNC | O_NOFOLLOW | O_CLOEXEC, 0600);
	if (to < 0)
		return false;
	bool written = clone_contents(from, to, (off_t)entry->size, is_cancelled, clone->work) &&
	               entry_apply(entry, to);
	clone->size += entry->size;
	return close(to) == 0 && written;
}

/* A file that went away since it was listed is simply not part of the copy. */
static bool copy_file(struct tree_clone *clone, const char *name, struct error *error)
{
	struct entry entry = {0};
	int from = root_open_file(clone->from, name, &entry);
	bool copied = from < 0 ? errno == ENOENT : write_file(clone, from, &entry);
	if (!copied)
		error_set_errno(error, errno, "cannot copy %s", name);
	if (from >= 0)
		close(from);
	entry_finish(&entry);
	return copied;
}

/* It stays open to us until all that it holds is there. */
static bool begin_folder(struct tree_clone *clone, struct entry *entry, struct error *error)
{
	struct entry open = *entry;
	open.mode = S_IRWXU;
	return root_put(clone->to, &open, span_of(""), error) &&
	       manifest_take(&clone->folders, entry, error);
}

static bool copy_entry(struct tree_clone *clone, struct entry *entry, struct error *error)
{
	switch (entry->type) {
	case ENTRY_FILE:
		return copy_file(clone, entry->name, error);
	case ENTRY_DIRECTORY:
		return begin_folder(clone, entry, error);
	case ENTRY_LINK:
		return root_put(clone->to, entry, span_of(""), error);
	case ENTRY_MISSING:
		return error_set_errno(error, EACCES, "cannot copy %s", entry->name);
	default: /* a socket or a pipe means nothing without its process */
		break;
	}
	return true;
}

static bool copy_all(struct tree_clone *clone, struct walk *walk, struct error *error)
{
	for (bool copied = true; copied;) {
		struct entry entry = {0};
		enum walk_result result = walk_next(walk, &entry, error);
		if (result != WALK_ENTRY)
			return result == WALK_OVER;
		copied = copy_entry(clone, &entry, error) &&
		         (!work_cancelled(clone->work) ||
		          error_set(error, ERROR_CANCELLED, "cancelled"));
		entry_finish(&entry);
	}
	return false;
}

static bool finish_folders(struct tree_clone *clone, struct error *error)
{
	for (size_t i = clone->folders.count; i-- > 0;)
		if (!root_put(clone->to, &clone->folders.items[i], span_of(""), error))
			return false;
	return true;
}

bool clone_tree(const char *source, const char *destination, const struct work *work,
                uint64_t *size, struct error *error)
{
	struct tree_clone clone = {.work = work};
	struct walk *walk = NULL;
	bool made = (clone.from = root_open(source, false, error)) &&
	            (clone.to = root_open(destination, true, error)) &&
	            (walk = walk_open(source, true, error)) && copy_all(&clone, walk, error) &&
	            finish_folders(&clone, error);
	*size += clone.size;
	walk_close(walk);
	root_close(clone.to);
	root_close(clone.from);
	manifest_finish(&clone.folders);
	return made;
}
