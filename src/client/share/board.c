#include "client/share/board.h"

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
struct board_post {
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

struct board_post *board_post_create(const struct job_ref *job)
{
	struct error error;
	char *folder = path_runtime_directory(&error);
	if (!folder)
		return NULL;
	char *prefix = name_prefix(job);
	struct board_post *post = xmalloc(sizeof(*post));
	post->path = xasprintf("%s/%sXXXXXX", folder, prefix);
	post->fd = mkostemp(post->path, O_CLOEXEC);
	free(prefix);
	free(folder);
	if (post->fd >= 0 && flock(post->fd, LOCK_EX) == 0)
		return post;
	board_post_destroy(post);
	return NULL;
}

void board_post_destroy(struct board_post *post)
{
	if (!post)
		return;
	if (post->fd >= 0) {
		unlink(post->path);
		close(post->fd);
	}
	free(post->path);
	free(post);
}

void board_post_set(struct board_post *post, size_t viewers)
{
	if (post && ftruncate(post->fd, (off_t)viewers) != 0)
		log_debug("cannot post the number of viewers in %s", post->path);
}

static bool add_post(DIR *folder, const char *name, size_t *viewers)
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

bool board_viewers(const struct job_ref *job, size_t *viewers)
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
			shared |= add_post(folder, entry->d_name, viewers);
	}
	free(prefix);
	closedir(folder);
	return shared;
}

void board_watch(struct scope *scope, scope_callback changed, void *context)
{
	struct error error;
	char *path = path_runtime_directory(&error);
	if (!path || !folder_watch(scope, path, changed, context))
		log_debug("cannot watch for shared sessions");
	free(path);
}
