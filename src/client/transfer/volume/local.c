/* This machine's files, with its standard input and output. */
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/paths.h"
#include "base/strv.h"
#include "client/transfer/volume/descriptors.h"
#include "tree/removal.h"
#include "tree/walk.h"

static bool stat_file(struct volume *volume, const char *path, struct entry *entry,
                      struct error *error)
{
	*entry = (struct entry){.type = path ? ENTRY_MISSING : ENTRY_OTHER};
	struct stat status;
	if (!path)
		return true;
	if (stat(path, &status) != 0)
		return errno == ENOENT || errno == ENOTDIR ||
		       error_set_errno(error, errno, "cannot look at %s", path);
	entry_from_status(entry, NULL, &status);
	return true;
}

static char *resolve(const char *path)
{
	char *real = realpath(path, NULL);
	return real ? real : xstrdup(path);
}

static char *find_home(struct volume *volume, struct error *error)
{
	return path_expand_home("~");
}

static const char *source_label(struct location location)
{
	return location.name ? location.name : location.path ? location.path : "standard input";
}

static int duplicate(int fd)
{
	return fd < 0 ? -1 : fcntl(fd, F_DUPFD_CLOEXEC, 0);
}

static int open_for_reading(struct location location, struct error *error)
{
	struct root *root = location.name ? root_open(location.path, false, error) : NULL;
	if (location.name && !root)
		return -1;
	struct entry entry = {0};
	int fd = root            ? root_open_file(root, location.name, &entry)
	         : location.path ? open(location.path, O_RDONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC)
	                         : duplicate(STDIN_FILENO);
	if (fd < 0)
		error_set_errno(error, errno, "cannot read %s", source_label(location));
	entry_finish(&entry);
	root_close(root);
	return fd;
}

static struct volume_reader *open_reader(struct volume *volume, struct location location,
                                         uint64_t offset, uint64_t size, struct error *error)
{
	struct extent extent = {open_for_reading(location, error), source_label(location), 0,
	                        size <= UNSURE_SIZE_MAX ? SIZE_UNKNOWN : size};
	return extent.fd < 0 ? NULL : extent_reader_open(volume->thread, extent, offset, error);
}

static struct volume_writer *open_writer_below(struct volume *volume, const char *folder,
                                               const char *name, const char *label,
                                               const struct write_options *options,
                                               struct error *error)
{
	struct root *root = root_open(folder, false, error);
	if (!root)
		return NULL;
	const char *last;
	int parent = duplicate(root_parent(root, name, &last));
	struct volume_writer *writer = NULL;
	if (parent >= 0)
		writer = part_writer_open(volume->thread, parent, last, label, options, error);
	else
		error_set_errno(error, errno, "cannot write %s", label);
	root_close(root);
	return writer;
}

/* A FIFO that has no reader yet refuses to open rather than block, so that a cancel is heard. */
static struct volume_writer *open_device(struct volume *volume, const char *path,
                                         struct error *error)
{
	enum {
		RETRY_MS = 50
	};
	const char *label = path ? path : "standard output";
	struct stat status;
	bool is_fifo = path && stat(path, &status) == 0 && S_ISFIFO(status.st_mode);
	for (;;) {
		int fd = path ? open(path, O_WRONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC)
		              : duplicate(STDOUT_FILENO);
		if (fd >= 0)
			return direct_writer_open(volume->thread, fd, label, false);
		if (errno != ENXIO || !is_fifo) {
			error_set_errno(error, errno, "cannot write %s", label);
			return NULL;
		}
		if (!copy_thread_sleep(volume->thread, RETRY_MS, error))
			return NULL;
	}
}

static struct volume_writer *open_writer(struct volume *volume, const struct write_options *options,
                                         struct error *error)
{
	const struct location *location = &options->location;
	if (location->name)
		return open_writer_below(volume, location->path, location->name, location->name,
		                         options, error);
	struct entry existing;
	if (!stat_file(volume, location->path, &existing, error))
		return NULL;
	if (existing.type == ENTRY_OTHER)
		return open_device(volume, location->path, error);

	/* As with cp, a link that the user names is written through. */
	char *real = resolve(location->path), *folder = path_dirname(real),
	     *last = path_basename(real);
	struct volume_writer *writer =
		open_writer_below(volume, folder, last, location->path, options, error);
	free(last);
	free(folder);
	free(real);
	return writer;
}

static bool list(struct volume *volume, const char *path, const struct manifest *folders,
                 struct manifest *listing, struct error *error)
{
	struct walk *walk = walk_open(path, true, error);
	if (!walk)
		return false;
	struct strv names = {0};
	for (size_t i = 0; folders && i < folders->count; i++)
		strv_push(&names, folders->items[i].name);
	uint64_t *digests = folders ? volume_digests_of(folders) : NULL;
	if (folders)
		walk_limit(walk, strv_items(&names));
	walk_skip_unchanged(walk, digests);
	strv_finish(&names);

	enum walk_result result;
	struct entry entry;
	while ((result = walk_next(walk, &entry, error)) == WALK_ENTRY &&
	       manifest_take(listing, &entry, error) && copy_thread_check(volume->thread, error))
		continue;
	walk_close(walk);
	free(digests);
	return result == WALK_OVER;
}

static bool checksum_files(struct volume *volume, const char *path, struct manifest *files,
                           struct error *error)
{
	struct root *root = root_open(path, false, error);
	if (!root)
		return false;
	for (size_t i = 0; i < files->count && copy_thread_check(volume->thread, error); i++) {
		struct entry *file = &files->items[i], now;
		int fd = root_open_file(root, file->name, &now);
		if (fd < 0)
			continue;
		checksum_range(fd, UINT64_MAX, copy_thread_is_cancelled, volume->thread,
		               file->checksum);
		entry_finish(&now);
		close(fd);
	}
	root_close(root);
	return copy_thread_check(volume->thread, error);
}

static bool pack(struct volume *volume, const char *path, const struct manifest *files,
                 struct buffer *bundle, struct error *error)
{
	struct root *root = root_open(path, false, error);
	if (!root)
		return false;
	for (size_t i = 0; i < files->count && copy_thread_check(volume->thread, error); i++)
		bundle_add_from(bundle, root, files->items[i].name);
	root_close(root);
	return copy_thread_check(volume->thread, error);
}

static bool unpack(struct volume *volume, const char *path, struct span bundle, struct error *error)
{
	struct root *root = root_open(path, true, error);
	bool unpacked = root != NULL;
	while (unpacked && bundle.length > 0)
		unpacked = copy_thread_check(volume->thread, error) &&
		           bundle_put_next(&bundle, root, error);
	root_close(root);
	return unpacked;
}

static bool remove_file(struct volume *volume, struct location location, struct error *error)
{
	struct root *root = root_open(location.path, false, error);
	if (!root)
		return false;
	char *path = location_join(location);
	const char *last;
	/* What could be reached only through a link is not there. */
	bool gone = root_parent(root, location.name, &last) < 0 ||
	            remove_recursively(path, copy_thread_is_cancelled, volume->thread, error) ||
	            error->kind == ERROR_NOT_FOUND;
	root_close(root);
	free(path);
	return gone;
}

static bool finish(struct volume *volume, const char *path, struct error *error)
{
	return folder_sync(path, error);
}

static void destroy(struct volume *volume)
{
	free(volume);
}

mode_t process_umask(void)
{
	mode_t mask = umask(S_IRWXG | S_IRWXO);
	umask(mask);
	return mask;
}

struct volume *local_volume_create(struct copy_thread *thread, struct transfer_progress *progress,
                                   mode_t umask)
{
	static const struct volume_operations operations = {
		.stat = stat_file,
		.open_reader = open_reader,
		.open_writer = open_writer,
		.resolve = resolve,
		.find_home = find_home,
		.list = list,
		.checksum_files = checksum_files,
		.pack = pack,
		.unpack = unpack,
		.remove = remove_file,
		.finish = finish,
		.destroy = destroy,
	};
	struct volume *volume = xmalloc(sizeof(*volume));
	*volume = (struct volume){&operations, thread, progress,
	                          COPIED_MODE_BITS & ~(umask & (S_IWGRP | S_IWOTH)),
	                          .is_local = true};
	return volume;
}
