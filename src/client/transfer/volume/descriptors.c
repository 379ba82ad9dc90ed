#include "client/transfer/volume/descriptors.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#include "tree/part.h"

enum {
	READ_AT_ONCE = 256 * 1024,
};

struct extent_reader {
	struct volume_reader reader;
	struct copy_thread *thread;
	struct extent extent;
	char *label;
	uint64_t position;
	struct digest *digest;
	char bytes[READ_AT_ONCE];
};

static ssize_t read_some(struct extent_reader *self, uint64_t end)
{
	struct extent *extent = &self->extent;
	if (extent->size == SIZE_UNKNOWN)
		return read(extent->fd, self->bytes, sizeof(self->bytes));
	size_t wanted = MIN(sizeof(self->bytes), end - self->position);
	if (!extent->runs)
		return pread(extent->fd, self->bytes, wanted,
		             (off_t)(extent->start + self->position));

	while (extent->run_count > 0 &&
	       self->position >= extent->runs->offset + extent->runs->length) {
		extent->start += extent->runs++->length;
		extent->run_count--;
	}
	uint64_t next = extent->run_count > 0 ? extent->runs->offset : extent->size;
	if (self->position < next || extent->run_count == 0) {
		wanted = MIN(wanted, next - self->position);
		memset(self->bytes, 0, wanted);
		return (ssize_t)wanted;
	}
	uint64_t into_run = self->position - next;
	return pread(extent->fd, self->bytes, MIN(wanted, extent->runs->length - into_run),
	             (off_t)(extent->start + into_run));
}

static bool read_towards(struct extent_reader *self, uint64_t end, struct span *bytes,
                         struct error *error)
{
	ssize_t count;
	do {
		if (!copy_thread_wait_for(self->thread, self->extent.fd, POLLIN, error))
			return false;
		count = read_some(self, end);
	} while (count < 0 && (errno == EINTR || errno == EAGAIN));
	if (count < 0)
		return error_set_errno(error, errno, "cannot read %s", self->label);
	if (count == 0 && self->position < end && end != SIZE_UNKNOWN)
		return error_set(error, ERROR_CORRUPT, "%s shrank while it was being read",
		                 self->label);
	*bytes = (struct span){self->bytes, (size_t)count};
	digest_add(self->digest, *bytes);
	self->position += bytes->length;
	return true;
}

static bool pass_over(struct extent_reader *self, uint64_t end, struct error *error)
{
	struct span bytes;
	while (self->position < end) {
		if (!read_towards(self, end, &bytes, error))
			return false;
	}
	return true;
}

static bool read_extent(struct volume_reader *reader, struct span *bytes, struct error *error)
{
	struct extent_reader *self = CONTAINER_OF(reader, struct extent_reader, reader);
	return read_towards(self, self->extent.size, bytes, error);
}

static bool checksum_extent(struct volume_reader *reader, char checksum[CHECKSUM_SIZE],
                            struct error *error)
{
	digest_read(CONTAINER_OF(reader, struct extent_reader, reader)->digest, checksum);
	return true;
}

static void free_reader(struct extent_reader *self)
{
	digest_destroy(self->digest);
	free(self->label);
	free(self);
}

static void close_extent(struct volume_reader *reader)
{
	struct extent_reader *self = CONTAINER_OF(reader, struct extent_reader, reader);
	close(self->extent.fd);
	free_reader(self);
}

static struct extent_reader *create_reader(struct copy_thread *thread, struct extent extent)
{
	struct extent_reader *self = xmalloc(sizeof(*self));
	self->reader = (struct volume_reader){read_extent, checksum_extent, close_extent};
	self->thread = thread;
	self->extent = extent;
	self->label = xstrdup(extent.label);
	self->position = 0;
	self->digest = digest_create();
	return self;
}

struct volume_reader *extent_reader_open(struct copy_thread *thread, struct extent extent,
                                         uint64_t offset, struct error *error)
{
	struct extent_reader *self = create_reader(thread, extent);
	if (pass_over(self, offset, error))
		return &self->reader;
	close_extent(&self->reader);
	return NULL;
}

/* A digest of the whole extent, to go on with; or NULL. */
static struct digest *digest_extent(struct copy_thread *thread, struct extent extent,
                                    struct error *error)
{
	struct extent_reader *self = create_reader(thread, extent);
	struct digest *digest = NULL;
	if (pass_over(self, extent.size, error)) {
		digest = self->digest;
		self->digest = NULL;
	}
	free_reader(self);
	return digest;
}

bool extent_checksum(struct copy_thread *thread, struct extent extent, char checksum[CHECKSUM_SIZE],
                     struct error *error)
{
	struct digest *digest = digest_extent(thread, extent, error);
	if (!digest)
		return false;
	digest_read(digest, checksum);
	digest_destroy(digest);
	return true;
}

bool write_cancellably(struct copy_thread *thread, int fd, const char *label, struct span bytes,
                       struct error *error)
{
	/* A pipe that polls as writable takes this much without blocking, so a cancel is heard. */
	struct stat status;
	size_t step = fstat(fd, &status) == 0 && S_ISREG(status.st_mode) ? bytes.length : PIPE_BUF;
	while (bytes.length > 0) {
		if (!copy_thread_wait_for(thread, fd, POLLOUT, error))
			return false;
		ssize_t count = write(fd, bytes.data, MIN(step, bytes.length));
		if (count < 0 && errno == EPIPE)
			return error_set(error, ERROR_CANCELLED, "the reader of %s has gone",
			                 label);
		if (count < 0 && errno != EINTR && errno != EAGAIN)
			return error_set_errno(error, errno, "cannot write %s", label);
		bytes = span_after(bytes, count < 0 ? 0 : (size_t)count);
	}
	return true;
}

struct file_writer {
	struct volume_writer writer;
	struct copy_thread *thread;
	int fd;
	char *label;
	struct digest *digest;
	uint64_t size; /* so far, of a file that gets holes; else SIZE_UNKNOWN */
	bool durable;

	/* Unless it is irrevocable. */
	int folder;
	char *last;
	char *part; /* NULL once it is no longer ours to remove */
};

static bool write_file(struct volume_writer *writer, struct span bytes, struct error *error)
{
	struct file_writer *self = CONTAINER_OF(writer, struct file_writer, writer);
	digest_add(self->digest, bytes);
	if (self->size == SIZE_UNKNOWN)
		return write_cancellably(self->thread, self->fd, self->label, bytes, error);
	self->size += bytes.length;
	return part_append(self->fd, self->size - bytes.length, bytes) ||
	       error_set_errno(error, errno, "cannot write %s", self->label);
}

static bool commit_file(struct volume_writer *writer, const struct entry *whole,
                        struct error *error)
{
	struct file_writer *self = CONTAINER_OF(writer, struct file_writer, writer);
	char checksum[CHECKSUM_SIZE];
	digest_read(self->digest, checksum);
	if (strcmp(checksum, whole->checksum) != 0)
		return error_set(error, ERROR_CORRUPT, "the checksum of what arrived differs");
	if (writer->irrevocable)
		return true;
	if (!entry_apply(whole, self->fd) ||
	    !part_commit(self->folder, self->fd, self->part, self->last, self->durable))
		return error_set_errno(error, errno, "cannot write %s", self->label);
	xstrset(&self->part, NULL);
	return true;
}

static void close_file(struct volume_writer *writer, bool keep)
{
	struct file_writer *self = CONTAINER_OF(writer, struct file_writer, writer);
	if (self->part && !keep)
		unlinkat(self->folder, self->part, 0);
	if (self->fd >= 0)
		close(self->fd);
	if (self->folder >= 0)
		close(self->folder);
	digest_destroy(self->digest);
	free(self->label);
	free(self->last);
	free(self->part);
	free(self);
}

static struct file_writer *create_writer(struct copy_thread *thread, int fd, const char *label)
{
	struct file_writer *self = xmalloc(sizeof(*self));
	*self = (struct file_writer){
		.writer = {.write = write_file, .commit = commit_file, .close = close_file},
		.thread = thread,
		.fd = fd,
		.label = xstrdup(label),
		.folder = -1,
	};
	return self;
}

struct volume_writer *direct_writer_open(struct copy_thread *thread, int fd, const char *label,
                                         bool is_spool)
{
	struct file_writer *self = create_writer(thread, fd, label);
	self->writer.irrevocable = true;
	self->size = is_spool ? 0 : SIZE_UNKNOWN;
	self->digest = digest_create();
	return &self->writer;
}

int part_claim(int folder, const char *part, const char *label, uint64_t *size, struct error *error)
{
	int fd = part_open(folder, part, O_CREAT | O_NONBLOCK, size);
	if (fd < 0 && errno == EWOULDBLOCK) {
		error_set(error, ERROR_CONFLICT, "another copy is writing %s", label);
		error_advise(error, "wait for it to end");
	} else if (fd < 0) {
		error_set_errno(error, errno, "cannot write %s", label);
	}
	return fd;
}

struct volume_writer *part_writer_open(struct copy_thread *thread, int folder, const char *last,
                                       const char *label, const struct write_options *options,
                                       struct error *error)
{
	char *part = xasprintf(TEMPORARY_PREFIX "%s", options->token);
	uint64_t held = 0;
	struct file_writer *self =
		create_writer(thread, part_claim(folder, part, label, &held, error), label);
	self->folder = folder;
	self->last = xstrdup(last);
	self->part = part;
	self->durable = options->durable;
	self->size = self->writer.held = options->resume && held <= options->size ? held : 0;
	if (self->fd >= 0 && (ftruncate(self->fd, (off_t)self->size) == 0 ||
	                      error_set_errno(error, errno, "cannot write %s", label)))
		self->digest = digest_extent(
			thread, (struct extent){self->fd, label, 0, self->size}, error);
	if (!self->digest) {
		close_file(&self->writer, true);
		return NULL;
	}
	part_sweep(folder);
	return &self->writer;
}

int spool_create(const char *folder, struct error *error)
{
	/* Not /tmp, which is often in memory. */
	if (!folder)
		folder = getenv("TMPDIR") ? getenv("TMPDIR") : "/var/tmp";
	char *path = xasprintf("%s/" TEMPORARY_PREFIX "XXXXXX", folder);
	int fd = mkostemp(path, O_CLOEXEC);
	if (fd >= 0) {
		unlink(path);
	} else {
		error_set_errno(error, errno, "cannot make a temporary file in %s", folder);
		error_advise(error, "set TMPDIR to a folder with room");
	}
	free(path);
	return fd;
}
