/* The work is done by a child, as a process with threads cannot change its namespaces. */
#include "local/buckets/attach.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <linux/mount.h>
#include <linux/nsfs.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
	UNMOUNT_NO_FOLLOW = 8, /* sys/mount.h has this, but cannot go with linux/mount.h */
	TIMEOUT_S = 20,
};

struct mount_change {
	const char *source; /* NULL to unmount */
	const char *path;
	bool read_only;
};

/* A mount that is attached nowhere. Like all that follows, it sets errno on failure. */
static int clone_mount(const char *path, struct mount_attr attributes)
{
	int tree = (int)syscall(SYS_open_tree, AT_FDCWD, path, OPEN_TREE_CLONE | OPEN_TREE_CLOEXEC);
	return tree >= 0 && syscall(SYS_mount_setattr, tree, "", AT_EMPTY_PATH, &attributes,
	                            sizeof(attributes)) == 0
	               ? tree
	               : -1;
}

/* Like `mkdir -p`, following no link. Returns the folder, open. */
static int make_folders(int folder, const char *path)
{
	char copy[PATH_MAX], *rest = copy + 1;
	memcpy(copy, path, strlen(path) + 1);
	for (const char *name; folder >= 0 && (name = strsep(&rest, "/"));) {
		if (mkdirat(folder, name, 0755) != 0 && errno != EEXIST)
			return -1;
		folder = openat(folder, name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW);
	}
	return folder;
}

/* The sandbox's root is read-only, so a folder in that is made through a second mount of it. */
static int make_mount_point(const char *path)
{
	int root = open("/", O_PATH), folder = make_folders(root, path);
	if (folder >= 0 || errno != EROFS)
		return folder;
	make_folders(clone_mount("/", (struct mount_attr){.attr_clr = MOUNT_ATTR_RDONLY}), path);
	return make_folders(root, path);
}

static bool is_empty(int folder)
{
	_Alignas(struct dirent64) char entries[1024];
	ssize_t size = getdents64(folder, entries, sizeof(entries));
	int count = 0;
	for (ssize_t at = 0; at < size; count++)
		at += ((struct dirent64 *)(void *)(entries + at))->d_reclen;
	errno = ENOTEMPTY;
	return count <= 2;
}

static bool change_inside(int mounts, const struct mount_change *change)
{
	if (setns(ioctl(mounts, NS_GET_USERNS), CLONE_NEWUSER) != 0)
		return false;
	if (!change->source)
		return setns(mounts, CLONE_NEWNS) == 0 &&
		       syscall(SYS_umount2, change->path, UNMOUNT_NO_FOLLOW) == 0;
	struct mount_attr attributes = {.attr_set = change->read_only ? MOUNT_ATTR_RDONLY : 0,
	                                .propagation = MS_PRIVATE};
	/* Only in a copy of this machine's mounts that it owns may that user clone one. */
	int tree = unshare(CLONE_NEWNS) == 0 ? clone_mount(change->source, attributes) : -1;
	int folder =
		tree >= 0 && setns(mounts, CLONE_NEWNS) == 0 ? make_mount_point(change->path) : -1;
	return folder >= 0 && is_empty(folder) &&
	       syscall(SYS_move_mount, tree, "", folder, "",
	               MOVE_MOUNT_F_EMPTY_PATH | MOVE_MOUNT_T_EMPTY_PATH) == 0;
}

/* Returns an errno, or 0. */
static int change_mounts(struct process agent, struct mount_change change)
{
	char path[64];
	snprintf(path, sizeof(path), "/proc/%d/ns/mnt", agent.pid);
	int mounts = open(path, O_RDONLY | O_CLOEXEC);
	if (mounts < 0)
		return errno;
	errno = ESRCH;
	pid_t child = process_alive(agent) ? fork() : -1;
	if (child == 0) {
		sigset_t all_but_alarm;
		sigfillset(&all_but_alarm);
		sigdelset(&all_but_alarm, SIGALRM);
		sigprocmask(SIG_SETMASK, &all_but_alarm, NULL);
		alarm(TIMEOUT_S);
		_exit(change_inside(mounts, &change) ? 0 : errno);
	}
	int status = 0;
	bool ran = child > 0 && TEMP_FAILURE_RETRY(waitpid(child, &status, 0)) == child;
	int failure = !ran ? errno : WIFEXITED(status) ? WEXITSTATUS(status) : ETIMEDOUT;
	close(mounts);
	return failure;
}

bool attach_mount(struct process agent, const char *source, const char *path, bool read_only,
                  struct error *error)
{
	int failure = change_mounts(agent, (struct mount_change){source, path, read_only});
	if (!failure)
		return true;
	error_set(error, ERROR_SYSTEM, "cannot put a bucket at %s: %s", path, strerror(failure));
	return error_advise(error, failure == ENOSYS ? "that needs Linux 5.12"
	                                             : "choose a new or empty folder, with no "
	                                               "link on the way to it, such as /data");
}

bool detach_mount(struct process agent, const char *path, struct error *error)
{
	int failure = change_mounts(agent, (struct mount_change){.path = path});
	if (!failure || failure == EINVAL || failure == ENOENT)
		return true;
	if (failure != EBUSY)
		return error_set_errno(error, failure, "cannot unmount %s", path);
	error_set(error, ERROR_CONFLICT, "%s is in use", path);
	return error_advise(error, "end what has a file or its current folder there, or stop the "
	                           "sandbox; then unmount it again");
}
