#include "record/store.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include "base/files.h"
#include "record/compressor.h"
#include "record/eviction.h"
#include "record/folder.h"

enum {
	/* Each file counts for this much more, which also bounds how many there are. */
	FILE_OVERHEAD = 16 << 10,
	/* The last of a disk is left to the sessions: this much, or of a small disk that part. */
	DISK_RESERVE = 32 << 20,
	DISK_RESERVE_PARTS = 20,
	/* A segment that begins with this much at once is a flood's, where speed matters more. */
	FLOOD_WRITE_SIZE = 128 << 10,
	FLOOD_LEVEL = -24,
	OPEN_FLAGS = O_WRONLY | O_CREAT | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC,
};

struct segment_writer {
	int fd;
	struct record_compressor compressor;
	bool is_flood_end; /* and holds nothing else */
};

struct record_store {
	int folder;
	uint64_t budget, used;
	struct record_segment *segments; /* a job's lie together, and in order */
	size_t count, capacity;
};

static struct record_segment *insert_segment(struct record_store *store, size_t at,
                                             const struct record_segment *segment)
{
	store->segments = xgrow(store->segments, &store->capacity, store->count + 1,
	                        sizeof(*store->segments));
	memmove(store->segments + at + 1, store->segments + at,
	        (store->count++ - at) * sizeof(*store->segments));
	store->segments[at] = *segment;
	store->used += segment->size + FILE_OVERHEAD;
	return &store->segments[at];
}

static void stop_writing(struct record_segment *segment)
{
	if (!segment || !segment->writer)
		return;
	close(segment->writer->fd);
	record_compressor_finish(&segment->writer->compressor);
	free(segment->writer);
	segment->writer = NULL;
}

static void remove_segment(struct record_store *store, struct record_segment *segment)
{
	stop_writing(segment);
	unlinkat(store->folder, record_segment_name(segment->id, segment->start_ms).text, 0);
	store->used -= segment->size + FILE_OVERHEAD;
	size_t later = --store->count - (size_t)(segment - store->segments);
	memmove(segment, segment + 1, later * sizeof(*segment));
}

static struct record_segment *last_segment(const struct record_store *store, const char *id)
{
	for (size_t i = store->count; i-- > 0;) {
		if (strcmp(store->segments[i].id, id) == 0)
			return &store->segments[i];
	}
	return NULL;
}

static void find_segments(struct record_store *store)
{
	struct strv names = {0};
	record_folder_list(store->folder, &names);
	for (size_t i = 0; i < names.count; i++) {
		struct record_segment segment = {0};
		struct stat status;
		if (!record_segment_parse_name(names.items[i], segment.id, &segment.start_ms) ||
		    fstatat(store->folder, names.items[i], &status, AT_SYMLINK_NOFOLLOW) != 0)
			continue;
		segment.size = (uint64_t)MIN(status.st_size, RECORD_MAX_SEGMENT);
		segment.end_ms = (uint64_t)status.st_mtime * 1000;
		insert_segment(store, store->count, &segment);
	}
	strv_finish(&names);
}

struct record_store *record_store_open(const char *path, uint64_t budget, struct job_list *jobs,
                                       struct error *error)
{
	if (!directory_create(path, S_IRWXU, error))
		return NULL;
	struct record_store *store = xmalloc(sizeof(*store));
	*store = (struct record_store){record_folder_open(path), budget};
	if (store->folder < 0)
		error_set_errno(error, errno, "cannot open %s", path);
	else if (flock(store->folder, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK)
		error_set(error, ERROR_CONFLICT, "another agent keeps its records in %s", path);
	else if (record_folder_jobs(store->folder, jobs, error)) {
		find_segments(store);
		return store;
	}
	record_store_close(store);
	return NULL;
}

void record_store_close(struct record_store *store)
{
	for (size_t i = 0; i < store->count; i++)
		stop_writing(&store->segments[i]);
	if (store->folder >= 0)
		close(store->folder);
	free(store->segments);
	free(store);
}

static bool fail(struct error *error, int number)
{
	return error_set_errno(error, number, "cannot write its record");
}

/* In place, since a full disk has no room for a second file. */
bool record_store_describe(struct record_store *store, const char *id, struct span description,
                           struct error *error)
{
	int fd = openat(store->folder, record_description_name(id).text, OPEN_FLAGS,
	                S_IRUSR | S_IWUSR);
	if (fd < 0)
		return fail(error, errno);
	bool written = (write_all(fd, description) &&
	                ftruncate(fd, (off_t)description.length) == 0 && fsync(fd) == 0) ||
	               fail(error, errno);
	close(fd);
	return written;
}

static bool has_room(const struct record_store *store, size_t length)
{
	struct statvfs disk;
	if (fstatvfs(store->folder, &disk) != 0 || disk.f_blocks == 0)
		return true;
	uint64_t reserve = MIN((uint64_t)disk.f_blocks * disk.f_frsize / DISK_RESERVE_PARTS,
	                       (uint64_t)DISK_RESERVE);
	return (uint64_t)disk.f_bavail * disk.f_frsize >= reserve + length;
}

static struct record_segment *begin_segment(struct record_store *store, const char *id,
                                            uint64_t now_ms, bool is_flood)
{
	const struct record_segment *last = last_segment(store, id);
	struct record_segment segment = {.start_ms =
	                                         last ? MAX(now_ms, last->start_ms + 1) : now_ms};
	snprintf(segment.id, sizeof(segment.id), "%s", id);
	int fd = openat(store->folder, record_segment_name(id, segment.start_ms).text,
	                OPEN_FLAGS | O_EXCL, S_IRUSR | S_IWUSR);
	if (fd < 0)
		return NULL;
	segment.writer = xcalloc(1, sizeof(*segment.writer));
	segment.writer->fd = fd;
	segment.writer->compressor.level = is_flood ? FLOOD_LEVEL : 0;
	return insert_segment(store, last ? (size_t)(last - store->segments) + 1 : store->count,
	                      &segment);
}

static bool append(struct record_store *store, struct record_segment *segment, struct span events)
{
	struct buffer packed = {0};
	record_compress(&segment->writer->compressor, events, &packed);
	segment->size += packed.length;
	store->used += packed.length;
	bool written = write_all(segment->writer->fd, buffer_span(&packed));
	buffer_finish(&packed);
	return written;
}

/* Sets errno on failure. */
static bool write_events(struct record_store *store, const char *id, struct span events,
                         unsigned flags, uint64_t now_ms)
{
	struct record_segment *segment = last_segment(store, id);
	bool begins = flags & RECORD_BEGINS_SEGMENT;
	bool replaces = (flags & RECORD_IS_FLOOD_END) && segment && segment->writer &&
	                segment->writer->is_flood_end;
	if (!has_room(store, events.length)) {
		errno = ENOSPC;
		return false;
	}
	if (!begins && !(segment && segment->writer)) {
		/* It was evicted while it was being written, or a write has failed before. */
		errno = ENOSPC;
		return false;
	}
	if (begins) {
		stop_writing(segment);
		segment = begin_segment(store, id, now_ms, events.length >= FLOOD_WRITE_SIZE);
	}
	if (!segment)
		return false;
	bool written = append(store, segment, events);
	segment->end_ms = now_ms;
	segment->writer->is_flood_end = flags & RECORD_IS_FLOOD_END;
	if (written && replaces && fsync(segment->writer->fd) == 0)
		remove_segment(store, segment - 1);
	return written;
}

bool record_store_write(struct record_store *store, const char *id, struct span events,
                        unsigned flags, uint64_t now_ms, struct error *error)
{
	bool written = events.length == 0 || write_events(store, id, events, flags, now_ms) ||
	               fail(error, errno);
	struct record_segment *segment = last_segment(store, id);
	if (written && (flags & RECORD_SYNC) && segment && segment->writer)
		written = fsync(segment->writer->fd) == 0 || fail(error, errno);
	if (written && (flags & RECORD_BEGINS_SEGMENT))
		fsync(store->folder);
	if (!written || (flags & RECORD_ENDS_SEGMENT))
		stop_writing(segment);
	while (events.length > 0 && store->used > store->budget)
		remove_segment(store,
		               store->segments + record_choose_victim(store->segments, store->count,
		                                                      store->budget, now_ms));
	return written;
}

void record_store_remove(struct record_store *store, const char *id)
{
	for (struct record_segment *segment; (segment = last_segment(store, id));)
		remove_segment(store, segment);
	unlinkat(store->folder, record_description_name(id).text, 0);
}
