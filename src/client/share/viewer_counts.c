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
#include "base/strv.h"
#include "loop/folder_watch.h"
#include "loop/loop.h"
#include "loop/work.h"

#define FILE_PREFIX "share-1-"

enum {
	/* A relay that is killed changes nothing in the folder. */
	RECHECK_MS = 5000
};

/* The count is the file's length, which changes in one step. */
struct viewer_count {
	struct scope *scope; /* has no parent, so that the file is removed however the relay ends */
	size_t viewers;
	bool busy, destroyed;

	/* The thread's, while `busy`. */
	char *prefix, *path;
	int fd;
	size_t written;
	bool removing;
};

/* Job ids are random, so one names the session however its endpoint was named. */
static char *name_prefix(const struct job_ref *job)
{
	char checksum[CHECKSUM_SIZE];
	char *identity = xasprintf("%s/%s", job->sandbox.name, job->id);
	digest_of(span_of(identity), checksum);
	free(identity);
	return xasprintf(FILE_PREFIX "%.32s-", checksum);
}

static void update_file(void *job, const struct work *work)
{
	struct viewer_count *count = job;
	char *folder = count->path ? NULL : path_runtime_directory(&(struct error){0});
	if (folder) {
		count->path = xasprintf("%s/%sXXXXXX", folder, count->prefix);
		count->fd = mkostemp(count->path, O_CLOEXEC);
		flock(count->fd, LOCK_EX);
		free(folder);
	}
	if (ftruncate(count->fd, (off_t)count->written) != 0)
		log_debug("cannot write the number of viewers");
	if (count->removing && count->path && count->fd >= 0) {
		unlink(count->path);
		close(count->fd);
	}
}

static void on_file_updated(void *context, void *job)
{
	struct viewer_count *count = job;
	count->busy = false;
	if (count->removing) {
		free(count->prefix);
		free(count->path);
		scope_destroy(count->scope);
	} else if (count->destroyed || count->written != count->viewers) {
		viewer_count_set(count, count->viewers);
	}
}

void viewer_count_set(struct viewer_count *count, size_t viewers)
{
	static const struct work_type type = {update_file, on_file_updated};
	count->viewers = viewers;
	if (count->busy)
		return;
	count->busy = true;
	count->written = viewers;
	count->removing = count->destroyed;
	work_start(count->scope, &type, count, NULL);
}

static void destroy(void *context)
{
	struct viewer_count *count = context;
	count->destroyed = true;
	viewer_count_set(count, 0);
}

struct viewer_count *viewer_count_create(struct scope *scope, const struct job_ref *job)
{
	struct scope *own = scope_create(scope);
	scope_detach(own);
	struct viewer_count *count = scope_alloc(own, sizeof(*count));
	*count = (struct viewer_count){own, .prefix = name_prefix(job), .fd = -1};
	scope_on_destroy(scope, destroy, count);
	viewer_count_set(count, 0);
	return count;
}

/* The counts that are valid, as a thread found them. */
struct count_scan {
	char *folder;
	struct strv names;
	struct buffer viewers; /* a size_t for each name */
};

static struct count_watcher {
	struct scope *scope;
	struct loop_timer *timer;
	bool watching, scanning, stale;
	struct count_scan last;
	scope_callback changed;
	void *context;
} watcher;

static void add_count(DIR *folder, const char *name, struct count_scan *scan)
{
	int fd = openat(dirfd(folder), name, O_RDONLY | O_CLOEXEC);
	if (fd < 0)
		return;
	struct stat status;
	if (flock(fd, LOCK_SH | LOCK_NB) != 0 && fstat(fd, &status) == 0) {
		strv_push(&scan->names, name);
		buffer_append(&scan->viewers, &(size_t){(size_t)status.st_size}, sizeof(size_t));
	}
	close(fd);
}

static void run_scan(void *job, const struct work *work)
{
	struct count_scan *scan = job;
	scan->folder = path_runtime_directory(&(struct error){0});
	DIR *folder = scan->folder ? opendir(scan->folder) : NULL;
	if (!folder)
		return;
	for (const struct dirent *entry; (entry = readdir(folder));)
		if (span_starts_with(span_of(entry->d_name), FILE_PREFIX))
			add_count(folder, entry->d_name, scan);
	closedir(folder);
}

static void finish_scan(void *context)
{
	struct count_scan *scan = context;
	free(scan->folder);
	strv_finish(&scan->names);
	buffer_finish(&scan->viewers);
	*scan = (struct count_scan){0};
}

static void release_scan(void *job)
{
	finish_scan(job);
	free(job);
}

static void start_scan(void *unused);

static void on_scanned(void *unused, void *job)
{
	struct count_scan found = *(struct count_scan *)job;
	*(struct count_scan *)job = watcher.last;
	bool any = found.names.count > 0 || watcher.last.names.count > 0;
	watcher.last = found;
	watcher.scanning = false;
	/* What changed before the watch began is found by one more scan. */
	if (!watcher.watching && found.folder)
		watcher.stale = watcher.watching =
			folder_watch(watcher.scope, found.folder, start_scan, NULL);
	if (watcher.stale)
		start_scan(NULL);
	else if (found.names.count > 0)
		loop_timer_start(watcher.timer, RECHECK_MS);
	if (any)
		watcher.changed(watcher.context);
}

static void start_scan(void *unused)
{
	static const struct work_type type = {run_scan, on_scanned, release_scan};
	watcher.stale = watcher.scanning;
	if (!watcher.scanning)
		work_start(watcher.scope, &type, xcalloc(1, sizeof(struct count_scan)), NULL);
	watcher.scanning = true;
}

bool viewer_counts_read(const struct job_ref *job, size_t *viewers)
{
	*viewers = 0;
	bool shared = false;
	char *prefix = name_prefix(job);
	for (size_t i = 0; i < watcher.last.names.count; i++) {
		if (span_starts_with(span_of(watcher.last.names.items[i]), prefix)) {
			*viewers += ((const size_t *)watcher.last.viewers.data)[i];
			shared = true;
		}
	}
	free(prefix);
	return shared;
}

void viewer_counts_watch(struct scope *scope, scope_callback changed, void *context)
{
	watcher = (struct count_watcher){scope, loop_timer_create(scope, start_scan, NULL),
	                                 .changed = changed, .context = context};
	scope_on_destroy(scope, finish_scan, &watcher.last);
	start_scan(NULL);
}
