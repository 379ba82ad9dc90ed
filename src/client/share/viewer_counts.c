#include "client/share/viewer_counts.h"

#include <dirent.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/digest.h"
#include "base/log.h"
#include "base/paths.h"
#include "loop/folder_watch.h"

/* The count is the file's length, which changes in one step. */
struct viewer_count {
	char *path;
	int fd;
};

/* Job ids are random, so one names the session however its endpoint was named. */
static char *name_prefix(const struct job_ref *job)
{
	char checksum[CHECKSUM_SIZE];
	char *identity = xasprintf("%s/%s", job->sandbox.name, job->id);
	digest_of(span_of(identity), checksum);
	free(identity);
	return xasprintf("share-1-%.32s-", checksum);
}

struct viewer_count *viewer_count_create(const struct job_ref *job)
{
	struct error error;
	char *folder = path_runtime_directory(&error);
	if (!folder)
		return NULL;
	char *prefix = name_prefix(job);
	struct viewer_count *count = xmalloc(sizeof(*count));
	count->path = xasprintf("%s/%sXXXXXX", folder, prefix);
	count->fd = mkostemp(count->path, O_CLOEXEC);
	free(prefix);
	free(folder);
	if (count->fd >= 0 && flock(count->fd, LOCK_EX) == 0)
		return count;
	viewer_count_destroy(count);
	return NULL;
}

void viewer_count_destroy(struct viewer_count *count)
{
	if (!count)
		return;
	if (count->fd >= 0) {
		unlink(count->path);
		close(count->fd);
	}
	free(count->path);
	free(count);
}

void viewer_count_set(struct viewer_count *count, size_t viewers)
{
	if (count && ftruncate(count->fd, (off_t)viewers) != 0)
		log_debug("cannot write the number of viewers in %s", count->path);
}

static bool add_count(DIR *folder, const char *name, size_t *viewers)
{
	int fd = openat(dirfd(folder), name, O_RDONLY | O_CLOEXEC);
	if (fd < 0)
		return false;
	struct stat status;
	bool live = flock(fd, LOCK_SH | LOCK_NB) != 0 && fstat(fd, &status) == 0;
	if (live)
		*viewers += (size_t)status.st_size;
	close(fd);
	return live;
}

bool viewer_counts_read(const struct job_ref *job, size_t *viewers)
{
	*viewers = 0;
	struct error error;
	char *path = path_runtime_directory(&error);
	DIR *folder = path ? opendir(path) : NULL;
	free(path);
	if (!folder)
		return false;
	char *prefix = name_prefix(job);
	bool shared = false;
	for (const struct dirent *entry; (entry = readdir(folder));) {
		if (span_starts_with(span_of(entry->d_name), prefix))
			shared |= add_count(folder, entry->d_name, viewers);
	}
	free(prefix);
	closedir(folder);
	return shared;
}

void viewer_counts_watch(struct scope *scope, scope_callback changed, void *context)
{
	struct error error;
	char *path = path_runtime_directory(&error);
	if (!path || !folder_watch(scope, path, changed, context))
		log_debug("cannot watch for shared sessions");
	free(path);
}
