/* A new tar, written to as if it were an empty folder. */
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

#include "base/paths.h"
#include "client/transfer/volume/descriptors.h"
#include "tree/tar.h"

enum {
	WRITTEN_AT_ONCE = 256 * 1024
};

struct tar_target {
	struct volume volume;
	int fd;
	const char *label;
	char *path; /* these three are NULL unless it is a regular file */
	char *folder;
	char *part;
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
                         const struct entry *entry, struct error *error)
{
	bool is_top = strcmp(location.name, ".") == 0;
	char *name =
		is_top ? xstrdup(location.path) : xasprintf("%s/%s", location.path, location.name);
	bool begun = tar_write_header(self->writer, name, entry, error);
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
		bool written =
			bundle_verify(&entry, contents, error) &&
			begin_member(self, (struct location){path, entry.name}, &entry, error) &&
			tar_write_bytes(self->writer, contents, error);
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
};

static bool write_member(struct volume_writer *writer, struct span bytes, struct error *error)
{
	struct volume_writer *spool = CONTAINER_OF(writer, struct member_writer, writer)->spool;
	return spool->write(spool, bytes, error);
}

static bool commit_member(struct volume_writer *writer, const struct entry *whole,
                          struct error *error)
{
	struct member_writer *self = CONTAINER_OF(writer, struct member_writer, writer);
	struct tar_target *target = self->target;
	if (!self->spool->commit(self->spool, whole, error) ||
	    !begin_member(target, self->location, whole, error))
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
		.spool = direct_writer_open(volume->thread, fd, "a temporary file"),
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

static bool finish(struct volume *volume, struct error *error)
{
	struct tar_target *self = target_of(volume);
	if (!tar_write_end(self->writer, error) || !flush(self, error))
		return false;
	if (!self->part)
		return true;
	if (fsync(self->fd) != 0)
		return error_set_errno(error, errno, "cannot write %s", self->label);
	if (!read_back(self, error))
		return false;
	if (rename(self->part, self->path) != 0)
		return error_set_errno(error, errno, "cannot write %s", self->label);
	xstrset(&self->part, NULL);
	return true;
}

static void destroy(struct volume *volume)
{
	struct tar_target *self = target_of(volume);
	tar_writer_destroy(self->writer);
	if (self->part)
		unlink(self->part);
	if (self->fd >= 0)
		close(self->fd);
	buffer_finish(&self->unwritten);
	free(self->path);
	free(self->folder);
	free(self->part);
	free(self);
}

/* Its name depends on the tar's alone, so that the next attempt clears away a killed one's. */
static bool create_part(struct tar_target *self, const char *path, struct error *error)
{
	char *real = realpath(path, NULL);
	self->path = real ? real : xstrdup(path);
	self->folder = path_dirname(self->path);
	char *last = path_basename(self->path), checksum[CHECKSUM_SIZE];
	digest_of(span_of(last), checksum);
	free(last);

	char *part = xasprintf("%s/" TEMPORARY_PREFIX "%.32s", self->folder, checksum);
	self->fd = open(part, O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC, S_IRUSR | S_IWUSR);
	if (self->fd >= 0 && flock(self->fd, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
		free(part);
		return error_set(error, ERROR_CONFLICT, "another copy is writing %s", path);
	}
	self->part = part;
	return (self->fd >= 0 && ftruncate(self->fd, 0) == 0) ||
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
                               const char *path, struct error *error)
{
	static const struct volume_operations operations = {
		.open_writer = open_writer,
		.unpack = unpack,
		.finish = finish,
		.destroy = destroy,
	};
	struct tar_target *self = xmalloc(sizeof(*self));
	*self = (struct tar_target){
		.volume = {&operations, thread, progress, .write_once = true},
		.fd = -1,
		.label = path ? path : "standard output",
	};
	if (!open_file(self, path, error)) {
		destroy(&self->volume);
		return NULL;
	}
	self->writer = tar_writer_create(TAR_CHECKED, on_output, self);
	return &self->volume;
}
