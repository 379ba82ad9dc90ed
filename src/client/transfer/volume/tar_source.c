/* A tar, plain or compressed by gzip, read as if it were a folder. */
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <zlib.h>

#include "base/clock.h"
#include "client/transfer/volume/descriptors.h"

enum {
	INFLATED_AT_ONCE = 64 * 1024
};

struct tar_source {
	struct volume volume;
	int fd;
	const char *label;
	struct tar_index index;
	/* Sorted, with no name twice and no folder left out. The size is the member's number. */
	struct manifest names;
	struct entry top;
};

static const uint64_t implied_folder = UINT64_MAX;

static struct tar_source *source_of(struct volume *volume)
{
	return CONTAINER_OF(volume, struct tar_source, volume);
}

static struct extent extent_of(const struct tar_index *index, int fd, size_t member)
{
	const struct entry *entry = &index->members.items[member];
	struct tar_contents contents = index->contents[member];
	return (struct extent){fd,
	                       entry->name,
	                       contents.offset,
	                       entry->size,
	                       contents.run_count ? index->runs.items + contents.first_run : NULL,
	                       contents.run_count};
}

/* The tar's top is "/" as well as ".". */
static char *resolve(const char *path)
{
	return path_normalize("/", path);
}

static char *find_home(struct volume *volume, struct error *error)
{
	error_set(error, ERROR_NOT_FOUND, "a tar has no home folder");
	return NULL;
}

/* Of `names`; or NULL. */
static const struct entry *find_name(const struct tar_source *self, struct location location)
{
	char *path = resolve(location.name ? location.name : location.path);
	const struct entry *name = manifest_find(&self->names, path + 1);
	free(path);
	return name;
}

static const struct entry *member_of(const struct tar_source *self, const struct entry *name)
{
	return name->size == implied_folder ? name : &self->index.members.items[name->size];
}

static bool stat_member(struct volume *volume, const char *path, struct entry *entry,
                        struct error *error)
{
	const struct tar_source *self = source_of(volume);
	const struct entry *name = find_name(self, (struct location){path});
	*entry = strcmp(path, ".") == 0 ? self->top
	         : name                 ? *member_of(self, name)
	                                : (struct entry){0};
	entry->name = entry->target = NULL;
	return true;
}

/* Its files come with their checksums. */
static bool list(struct volume *volume, const char *path, const struct manifest *folders,
                 struct manifest *listing, struct error *error)
{
	const struct tar_source *self = source_of(volume);
	for (size_t i = 0; i < self->names.count; i++) {
		const struct entry *name = &self->names.items[i];
		if (!folders || manifest_find_parent(folders, name->name))
			manifest_add(listing, member_of(self, name));
	}
	return true;
}

static struct volume_reader *open_reader(struct volume *volume, struct location location,
                                         uint64_t offset, uint64_t size, struct error *error)
{
	const struct tar_source *self = source_of(volume);
	int fd = fcntl(self->fd, F_DUPFD_CLOEXEC, 0);
	if (fd >= 0)
		return extent_reader_open(
			volume->thread,
			extent_of(&self->index, fd, find_name(self, location)->size), offset,
			error);
	error_set_errno(error, errno, "cannot read %s", self->label);
	return NULL;
}

static bool pack(struct volume *volume, const char *path, const struct manifest *files,
                 struct buffer *bundle, struct error *error)
{
	struct buffer contents = {0};
	bool packed = true;
	for (size_t i = 0; packed && i < files->count; i++) {
		const struct entry *file = &files->items[i];
		buffer_truncate(&contents, 0);
		packed =
			volume_reader_drain(open_reader(volume, (struct location){path, file->name},
		                                        0, file->size, error),
		                            file->size, &contents, error);
		if (packed)
			bundle_add(bundle, file, buffer_span(&contents));
	}
	buffer_finish(&contents);
	return packed;
}

static void destroy(struct volume *volume)
{
	struct tar_source *self = source_of(volume);
	if (self->fd >= 0)
		close(self->fd);
	tar_index_finish(&self->index);
	manifest_finish(&self->names);
	free(self);
}

/* The index needs a file that it can move about in. Takes over `input`. */
static bool spool(struct tar_source *self, int input, struct error *error)
{
	struct copy_thread *thread = self->volume.thread;
	struct volume_reader *reader = extent_reader_open(
		thread, (struct extent){input, self->label, 0, SIZE_UNKNOWN}, 0, error);
	self->fd = spool_create(NULL, error);
	bool spooled = self->fd >= 0;
	for (struct span bytes = {"", 1}; spooled && bytes.length > 0;)
		spooled = reader->read(reader, &bytes, error) &&
		          write_cancellably(thread, self->fd, "a temporary file", bytes, error);
	reader->close(reader);
	return spooled;
}

static bool open_file(struct tar_source *self, const char *path, struct error *error)
{
	int fd = path ? open(path, O_RDONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC)
	              : fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0);
	struct stat status;
	if (fd < 0)
		return error_set_errno(error, errno, "cannot read %s", self->label);
	if (!path || fstat(fd, &status) != 0 || !S_ISREG(status.st_mode))
		return spool(self, fd, error);
	self->fd = fd;
	return true;
}

static bool inflate_into(struct tar_source *self, gzFile compressed, struct error *error)
{
	char bytes[INFLATED_AT_ONCE];
	for (int count; (count = gzread(compressed, bytes, sizeof(bytes))) > 0;) {
		if (!write_cancellably(self->volume.thread, self->fd, "a temporary file",
		                       (struct span){bytes, (size_t)count}, error))
			return false;
	}
	int status;
	gzerror(compressed, &status);
	if (status == Z_ERRNO)
		return error_set_errno(error, errno, "cannot read %s", self->label);
	return status == Z_OK ||
	       error_set(error, ERROR_CORRUPT, "%s: the gzip file is %s", self->label,
	                 status == Z_BUF_ERROR ? "cut short" : "damaged");
}

static bool inflate_if_compressed(struct tar_source *self, struct error *error)
{
	char magic[3] = "";
	if (pread(self->fd, magic, 2, 0) != 2 || strcmp(magic, "\x1f\x8b") != 0)
		return true;
	gzFile compressed = lseek(self->fd, 0, SEEK_SET) == 0 ? gzdopen(self->fd, "rb") : NULL;
	if (!compressed)
		return error_set_errno(error, errno, "cannot read %s", self->label);
	self->fd = spool_create(NULL, error);
	bool inflated = self->fd >= 0 && inflate_into(self, compressed, error);
	gzclose(compressed);
	return inflated;
}

bool tar_verify(struct copy_thread *thread, int fd, struct tar_index *index, struct error *error)
{
	if (!tar_index_file(fd, index, error))
		return false;
	for (size_t i = 0; i < index->members.count; i++) {
		struct entry *member = &index->members.items[i];
		if (!name_is_contained(member->name) && strcmp(member->name, ".") != 0)
			return error_set(error, ERROR_CORRUPT,
			                 "the name \"%s\" leads out of its folder", member->name);
		if (member->type != ENTRY_FILE)
			continue;
		char checksum[CHECKSUM_SIZE];
		if (!extent_checksum(thread, extent_of(index, fd, i), checksum, error))
			return false;
		if (member->checksum[0] && strcmp(member->checksum, checksum) != 0)
			return error_set(error, ERROR_CORRUPT,
			                 "%s is damaged: its checksum differs", member->name);
		memcpy(member->checksum, checksum, CHECKSUM_SIZE);
	}
	return true;
}

/* Of members with one name, the last counts. */
static void list_latest(const struct tar_index *index, struct manifest *latest)
{
	struct manifest all = {0};
	for (size_t i = 0; i < index->members.count; i++)
		manifest_add(&all,
		             &(struct entry){.name = index->members.items[i].name, .size = i});
	manifest_sort(&all);
	for (size_t i = 0; i < all.count; i++) {
		struct entry *last = latest->count > 0 ? &latest->items[latest->count - 1] : NULL;
		if (!last || strcmp(last->name, all.items[i].name) != 0)
			manifest_add(latest, &all.items[i]);
		else if (all.items[i].size > last->size)
			last->size = all.items[i].size;
	}
	manifest_finish(&all);
}

/* A tar need not list the folders that its files are in. */
static void add_implied_folders(struct tar_source *self, const struct entry *member)
{
	const char *previous =
		self->names.count > 0 ? self->names.items[self->names.count - 1].name : "";
	for (const char *slash = member->name; (slash = strchr(slash, '/')); slash++) {
		struct entry folder = {
			.name = xstrndup(member->name, (size_t)(slash - member->name)),
			.type = ENTRY_DIRECTORY,
			.size = implied_folder,
			.mode = ACCESSPERMS & ~(S_IWGRP | S_IWOTH),
			.modified_ms = member->modified_ms,
		};
		if (strcmp(previous, folder.name) != 0 && !name_is_below(previous, folder.name))
			manifest_add(&self->names, &folder);
		entry_finish(&folder);
	}
}

static void list_names(struct tar_source *self)
{
	struct manifest latest = {0};
	list_latest(&self->index, &latest);
	for (size_t i = 0; i < latest.count; i++) {
		const struct entry *member = &self->index.members.items[latest.items[i].size];
		if (strcmp(member->name, ".") == 0)
			continue;
		add_implied_folders(self, member);
		manifest_add(&self->names, &latest.items[i]);
	}
	manifest_finish(&latest);
}

struct volume *tar_source_open(struct copy_thread *thread, struct transfer_progress *progress,
                               const char *path, struct error *error)
{
	static const struct volume_operations operations = {
		.stat = stat_member,
		.open_reader = open_reader,
		.resolve = resolve,
		.find_home = find_home,
		.list = list,
		.pack = pack,
		.destroy = destroy,
	};
	struct tar_source *self = xmalloc(sizeof(*self));
	*self = (struct tar_source){
		.volume = {&operations, thread, progress},
		.fd = -1,
		.label = path ? path : "standard input",
		.top = {.type = ENTRY_DIRECTORY,
	                .mode = ACCESSPERMS & ~(S_IWGRP | S_IWOTH),
	                .modified_ms = (int64_t)clock_wall_ms()},
	};
	if (open_file(self, path, error) && inflate_if_compressed(self, error) &&
	    (tar_verify(thread, self->fd, &self->index, error) ||
	     error_wrap(error, "%s", self->label))) {
		list_names(self);
		return &self->volume;
	}
	destroy(&self->volume);
	return NULL;
}
