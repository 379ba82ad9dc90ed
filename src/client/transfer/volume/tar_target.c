/* A new tar, written to as if it were an empty folder. */
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/host.h"
#include "base/paths.h"
#include "client/transfer/volume/descriptors.h"
#include "tree/part.h"

enum {
	WRITTEN_AT_ONCE = 256 * 1024
};

struct tar_target {
	struct volume volume;
	int fd;
	const char *label;
	char *folder, *name, *part; /* NULL unless it is a regular file */
	int folder_fd;
	bool keeps_holes;
	struct tar_writer *writer;
	struct buffer unwritten;
	size_t members;
};

static struct tar_target *target_of(struct volume *volume)
{
	return CONTAINER_OF(volume, struct tar_target, volume);
}

static bool flush(struct tar_target *self, struct error *error)
{
	bool written = write_cancellably(self->volume.thread, self->fd, self->label,
	                                 buffer_span(&self->unwritten), error);
	buffer_truncate(&self->unwritten, 0);
	return written;
}

static bool on_output(void *context, struct span bytes, struct error *error)
{
	struct tar_target *self = context;
	buffer_append_span(&self->unwritten, bytes);
	return self->unwritten.length < WRITTEN_AT_ONCE || flush(self, error);
}

static bool begin_member(struct tar_target *self, struct location location,
                         const struct entry *entry, const struct data_runs *runs,
                         struct error *error)
{
	bool is_top = strcmp(location.name, ".") == 0;
	char *name =
		is_top ? xstrdup(location.path) : xasprintf("%s/%s", location.path, location.name);
	bool begun = tar_write_sparse_header(self->writer, name, entry,
	                                     self->keeps_holes ? runs : NULL, error);
	free(name);
	self->members++;
	return begun;
}

static bool unpack(struct volume *volume, const char *path, struct span bundle, struct error *error)
{
	struct tar_target *self = target_of(volume);
	while (bundle.length > 0) {
		struct entry entry;
		struct span contents;
		if (!bundle_next(&bundle, &entry, &contents, error))
			return false;
		struct data_runs runs = {0};
		data_runs_find(&runs, 0, contents);
		bool written = bundle_verify(&entry, contents, error) &&
		               begin_member(self, (struct location){path, entry.name}, &entry,
		                            &runs, error) &&
		               tar_write_bytes(self->writer, contents, error);
		free(runs.items);
		entry_finish(&entry);
		if (!written)
			return false;
	}
	return true;
}

/* A member cannot be taken back, and its checksum goes before it: a large one is spooled first. */
struct member_writer {
	struct volume_writer writer;
	struct tar_target *target;
	struct location location;
	struct volume_writer *spool;
	int fd; /* the spool's */
	uint64_t size;
	struct data_runs runs;
};

static bool write_member(struct volume_writer *writer, struct span bytes, struct error *error)
{
	struct member_writer *self = CONTAINER_OF(writer, struct member_writer, writer);
	data_runs_find(&self->runs, self->size, bytes);
	self->size += bytes.length;
	return self->spool->write(self->spool, bytes, error);
}

static bool commit_member(struct volume_writer *writer, const struct entry *whole,
                          struct error *error)
{
	struct member_writer *self = CONTAINER_OF(writer, struct member_writer, writer);
	struct tar_target *target = self->target;
	if (!self->spool->commit(self->spool, whole, error) ||
	    !begin_member(target, self->location, whole, &self->runs, error))
		return false;
	struct extent extent = {fcntl(self->fd, F_DUPFD_CLOEXEC, 0), "a temporary file", 0,
	                        whole->size};
	if (extent.fd < 0)
		return error_set_errno(error, errno, "cannot read a temporary file");
	struct volume_reader *reader = extent_reader_open(target->volume.thread, extent, 0, error);
	bool copied = true;
	for (struct span bytes = {"", 1}; copied && bytes.length > 0;)
		copied = reader->read(reader, &bytes, error) &&
		         tar_write_bytes(target->writer, bytes, error);
	reader->close(reader);
	return copied;
}

static void close_member(struct volume_writer *writer, bool keep)
{
	struct member_writer *self = CONTAINER_OF(writer, struct member_writer, writer);
	self->spool->close(self->spool, false);
	free(self->runs.items);
	free(self);
}

static struct volume_writer *open_writer(struct volume *volume, const struct write_options *options,
                                         struct error *error)
{
	struct tar_target *target = target_of(volume);
	int fd = spool_create(target->folder, error);
	if (fd < 0)
		return NULL;
	struct member_writer *self = xmalloc(sizeof(*self));
	*self = (struct member_writer){
		.writer = {.write = write_member, .commit = commit_member, .close = close_member},
		.target = target,
		.location = options->location,
		.spool = direct_writer_open(volume->thread, fd, "a temporary file", true),
		.fd = fd,
	};
	return &self->writer;
}

static bool read_back(struct tar_target *self, struct error *error)
{
	struct tar_index index = {0};
	bool sound = tar_verify(self->volume.thread, self->fd, &index, error) &&
	             (index.members.count == self->members ||
	              error_set(error, ERROR_CORRUPT, "some of its members are missing"));
	tar_index_finish(&index);
	return sound || error_wrap(error, "reading back %s", self->label);
}

static bool finish(struct volume *volume, const char *path, struct error *error)
{
	struct tar_target *self = target_of(volume);
	if (!tar_write_end(self->writer, error) || !flush(self, error))
		return false;
	if (!self->part)
		return true;
	if (!read_back(self, error))
		return false;
	if (!part_commit(self->folder_fd, self->fd, self->part, self->name, true))
		return error_set_errno(error, errno, "cannot write %s", self->label);
	xstrset(&self->part, NULL);
	return true;
}

static void destroy(struct volume *volume)
{
	struct tar_target *self = target_of(volume);
	tar_writer_destroy(self->writer);
	if (self->part)
		unlinkat(self->folder_fd, self->part, 0);
	if (self->folder_fd >= 0)
		close(self->folder_fd);
	if (self->fd >= 0)
		close(self->fd);
	buffer_finish(&self->unwritten);
	free(self->name);
	free(self->folder);
	free(self->part);
	free(self);
}

/* Its name depends on the tar's alone, so that the next attempt clears away a killed one's. */
static bool create_part(struct tar_target *self, const char *path, struct error *error)
{
	char *real = realpath(path, NULL);
	self->folder = path_dirname(real ? real : path);
	self->name = path_basename(real ? real : path);
	free(real);
	self->folder_fd = host_open_folder(AT_FDCWD, self->folder, 0);
	if (self->folder_fd < 0)
		return error_set_errno(error, errno, "cannot write %s", path);

	char checksum[CHECKSUM_SIZE];
	digest_of(span_of(self->name), checksum);
	self->part = xasprintf(TEMPORARY_PREFIX "%.32s", checksum);
	uint64_t held;
	self->fd = part_claim(self->folder_fd, self->part, path, &held, error);
	if (self->fd < 0) {
		xstrset(&self->part, NULL);
		return false;
	}
	return ftruncate(self->fd, 0) == 0 ||
	       error_set_errno(error, errno, "cannot write %s", path);
}

static bool open_file(struct tar_target *self, const char *path, struct error *error)
{
	struct stat status;
	if (path && (stat(path, &status) != 0 || S_ISREG(status.st_mode)))
		return create_part(self, path, error);
	self->fd = path ? open(path, O_WRONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC)
	                : fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0);
	return self->fd >= 0 || error_set_errno(error, errno, "cannot write %s", self->label);
}

struct volume *tar_target_open(struct copy_thread *thread, struct transfer_progress *progress,
                               const char *path, bool keeps_holes, struct error *error)
{
	static const struct volume_operations operations = {
		.open_writer = open_writer,
		.unpack = unpack,
		.finish = finish,
		.destroy = destroy,
	};
	struct tar_target *self = xmalloc(sizeof(*self));
	*self = (struct tar_target){
		.volume = {&operations, thread, progress, COPIED_MODE_BITS, .write_once = true},
		.folder_fd = -1,
		.keeps_holes = keeps_holes,
		.fd = -1,
		.label = path ? path : "standard output",
	};
	self->writer = tar_writer_create(TAR_CHECKED, on_output, self, error);
	if (self->writer && open_file(self, path, error))
		return &self->volume;
	destroy(&self->volume);
	return NULL;
}
