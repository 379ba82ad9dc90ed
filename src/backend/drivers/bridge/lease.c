#include "backend/drivers/bridge/lease.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "base/digest.h"
#include "base/files.h"
#include "base/paths.h"
#include "loop/loop.h"
#include "loop/work.h"

enum {
	RENEWAL_INTERVAL_MS = 1000,
	LIFETIME_SECONDS = 5,
};

struct lease {
	struct scope *scope;
	char *path;
	struct loop_timer *renewal;
};

/* One change to the file, made on a thread. `apply` returns whether the lease is then ours. */
struct lease_change {
	bool (*apply)(const char *path);
	void (*done)(void *context, bool taken); /* may be NULL */
	void *context;
	char *path;
	bool taken;
};

/* The lock is held only for this moment, so that of two who find it run out, one gets it. */
static bool take_if_run_out(const char *path)
{
	int fd = open(path, O_WRONLY | O_CLOEXEC | O_NOFOLLOW);
	if (fd < 0)
		return errno != ENOENT;
	struct stat status;
	bool taken = (flock(fd, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK) &&
	             fstat(fd, &status) == 0 && status.st_nlink > 0 &&
	             llabs((long long)(time(NULL) - status.st_mtime)) > LIFETIME_SECONDS;
	if (taken)
		futimens(fd, NULL);
	close(fd);
	return taken;
}

static bool take(const char *path)
{
	struct error ignored;
	char *folder = path_dirname(path);
	directory_create(folder, 0700, &ignored);
	free(folder);
	int fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
	if (fd < 0)
		return errno != EEXIST || take_if_run_out(path);
	close(fd);
	return true;
}

static bool touch(const char *path)
{
	return utimensat(AT_FDCWD, path, NULL, 0) == 0;
}

static bool give_back(const char *path)
{
	unlink(path);
	return false;
}

static void run_change(void *job, const struct work *work)
{
	struct lease_change *change = job;
	change->taken = change->apply(change->path);
}

static void on_changed(void *context, void *job)
{
	const struct lease *lease = context;
	const struct lease_change *change = job;
	if (change->taken)
		loop_timer_start(lease->renewal, RENEWAL_INTERVAL_MS);
	if (change->done)
		change->done(change->context, change->taken);
}

static void release_change(void *job)
{
	struct lease_change *change = job;
	free(change->path);
	free(change);
}

static void start_change(struct lease *lease, struct lease_change wanted)
{
	static const struct work_type type = {run_change, on_changed, release_change};
	struct lease_change *change = xmalloc(sizeof(*change));
	*change = wanted;
	change->path = xstrdup(lease->path);
	work_start(lease->scope, &type, change, lease);
}

static void renew(void *context)
{
	start_change(context, (struct lease_change){touch});
}

struct lease *lease_create(struct scope *scope, const char *key)
{
	char name[CHECKSUM_SIZE];
	digest_of(span_of(key), name);
	char *folder = path_user_directory(USER_STATE);
	struct lease *lease = scope_alloc(scope, sizeof(*lease));
	*lease = (struct lease){scope, xasprintf("%s/%.32s.lease", folder, name),
	                        loop_timer_create(scope, renew, lease)};
	scope_on_destroy(scope, free, lease->path);
	free(folder);
	return lease;
}

void lease_try(struct lease *lease, void (*done)(void *context, bool taken), void *context)
{
	start_change(lease, (struct lease_change){take, done, context});
}

void lease_give_back(struct lease *lease, void (*done)(void *context, bool taken), void *context)
{
	loop_timer_stop(lease->renewal);
	start_change(lease, (struct lease_change){give_back, done, context});
}
