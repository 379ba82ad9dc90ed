#include "record/folder.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/units.h"

enum {
	TIME_DIGITS = 15,
	/* Of all descriptions in one listing. Real ones have 4 KiB each. */
	DESCRIPTIONS_LIMIT = 16 << 20,
};

static const char segment_suffix[] = ".lz4";

int record_folder_open(const char *path)
{
	return open(path, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
}

static int compare_names(const void *left, const void *right)
{
	return strcmp(*(char *const *)left, *(char *const *)right);
}

void record_folder_list(int folder, struct strv *names)
{
	int fd = openat(folder, ".", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	DIR *listing = fd < 0 ? NULL : fdopendir(fd);
	if (!listing)
		return;
	for (struct dirent *entry; names->count < RECORD_MAX_FILES && (entry = readdir(listing));)
		strv_push(names, entry->d_name);
	closedir(listing);
	if (names->count > 0)
		qsort((void *)names->items, names->count, sizeof(char *), compare_names);
}

/* Replaces `contents`. Without O_NONBLOCK, opening a named pipe would wait for a writer. */
static bool read_file(int folder, const char *name, off_t limit, struct buffer *contents)
{
	buffer_truncate(contents, 0);
	int fd = openat(folder, name, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);
	if (fd < 0)
		return false;
	struct stat status;
	ssize_t length = -1;
	if (fstat(fd, &status) == 0 && S_ISREG(status.st_mode) && status.st_size <= limit)
		length = read(fd, buffer_reserve(contents, status.st_size), status.st_size);
	close(fd);
	if (length > 0)
		buffer_commit(contents, length);
	return length > 0;
}

struct record_name record_description_name(const char *id)
{
	struct record_name name;
	snprintf(name.text, sizeof(name.text), "%s.json", id);
	return name;
}

struct record_name record_segment_name(const char *id, uint64_t start_ms)
{
	struct record_name name;
	snprintf(name.text, sizeof(name.text), "%s.%0*" PRIu64 "%s", id, TIME_DIGITS, start_ms,
	         segment_suffix);
	return name;
}

bool record_segment_parse_name(const char *name, char id[JOB_ID_MAX_LENGTH + 1], uint64_t *start_ms)
{
	size_t length = strcspn(name, ".");
	struct span time = span_after(span_of(name), length + 1);
	snprintf(id, JOB_ID_MAX_LENGTH + 1, "%.*s", (int)length, name);
	return length > 0 && length <= JOB_ID_MAX_LENGTH &&
	       span_equals(span_after(time, TIME_DIGITS), segment_suffix) &&
	       parse_number(span_first(time, TIME_DIGITS), INT64_MAX, start_ms);
}

static int compare_jobs(const void *left_item, const void *right_item)
{
	const struct job *left = left_item, *right = right_item;
	if (left->kind != right->kind)
		return left->kind == JOB_SESSION ? -1 : 1;
	return (left->started_ms > right->started_ms) - (left->started_ms < right->started_ms);
}

bool record_folder_jobs(int folder, struct job_list *jobs, struct error *error)
{
	struct strv names = {0};
	struct buffer text = {0};
	bool all_known = true;
	size_t total = 0;
	record_folder_list(folder, &names);
	for (size_t i = 0;
	     i < names.count && jobs->count < RECORD_MAX_JOBS && total < DESCRIPTIONS_LIMIT; i++) {
		const char *name = names.items[i];
		if (strcmp(name + strcspn(name, "."), record_description_name("").text) != 0 ||
		    !read_file(folder, name, RECORD_MAX_DESCRIPTION, &text))
			continue;
		total += text.length;
		struct job job;
		struct error failure;
		if (record_parse_description(buffer_span(&text), &job, &failure)) {
			if (strcmp(name, record_description_name(job.id).text) == 0)
				job_list_add(jobs, &job);
			job_finish(&job);
		} else if (failure.kind == ERROR_UNSUPPORTED) {
			*error = failure;
			all_known = false;
		}
	}
	if (jobs->count > 0)
		qsort(jobs->items, jobs->count, sizeof(*jobs->items), compare_jobs);
	buffer_finish(&text);
	strv_finish(&names);
	return all_known;
}

static bool add_part(int folder, const char *name, off_t limit, struct buffer *record)
{
	struct buffer part = {0};
	bool found = read_file(folder, name, limit, &part);
	if (found)
		record_put_part(record, buffer_span(&part));
	buffer_finish(&part);
	return found;
}

bool record_files_open(struct record_files *files, const char *path, const char *id,
                       bool newest_only, struct buffer *record, struct error *error)
{
	*files = (struct record_files){.folder = record_folder_open(path)};
	if (strchr(id, '/') || !add_part(files->folder, record_description_name(id).text,
	                                 RECORD_MAX_DESCRIPTION, record))
		return error_set(error, ERROR_NOT_FOUND, "there is no record of it");
	struct strv names = {0};
	record_folder_list(files->folder, &names);
	for (size_t i = 0; i < names.count; i++) {
		char owner[JOB_ID_MAX_LENGTH + 1];
		uint64_t start_ms;
		if (record_segment_parse_name(names.items[i], owner, &start_ms) &&
		    strcmp(owner, id) == 0)
			strv_push(&files->segments, names.items[i]);
	}
	strv_finish(&names);
	if (newest_only && files->segments.count > RECORD_NEWEST_SEGMENTS)
		files->next = files->segments.count - RECORD_NEWEST_SEGMENTS;
	return true;
}

bool record_files_next(struct record_files *files, struct buffer *record)
{
	while (files->next < files->segments.count) {
		if (add_part(files->folder, files->segments.items[files->next++],
		             RECORD_MAX_SEGMENT, record))
			return true;
	}
	return false;
}

void record_files_finish(struct record_files *files)
{
	if (files->folder > 0)
		close(files->folder);
	strv_finish(&files->segments);
}

bool record_files_remove(const char *path, const char *id, struct error *error)
{
	struct record_files files;
	struct buffer description = {0};
	bool removed = record_files_open(&files, path, id, false, &description, error);
	strv_push(&files.segments, record_description_name(id).text);
	for (size_t i = 0; removed && i < files.segments.count; i++)
		removed = unlinkat(files.folder, files.segments.items[i], 0) == 0 ||
		          error_set_errno(error, errno, "cannot delete its record");
	record_files_finish(&files);
	buffer_finish(&description);
	return removed;
}
