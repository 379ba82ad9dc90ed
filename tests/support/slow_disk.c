/*
 * A library for LD_PRELOAD that stands between a program and the files under $SLOW_DISK_ROOT.
 * While $SLOW_DISK_CONTROL/watch exists, each file call of the main thread, which runs the loop, is
 * listed in that file. While $SLOW_DISK_CONTROL/hang exists, those of other threads wait, and are
 * listed in that one.
 */
#undef _FORTIFY_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

/* A sanitizer makes file calls as it starts, before the string functions that it replaces work. */
static int ready;

__attribute__((constructor)) static void become_ready(void)
{
	ready = 1;
}

static void note(const char *call, const char *path)
{
	const char *root = getenv("SLOW_DISK_ROOT");
	if (!root || strncmp(path, root, strlen(root)) != 0)
		return;
	int on_loop = syscall(SYS_gettid) == getpid();
	char control[PATH_MAX], line[2 * PATH_MAX + 64];
	snprintf(control, sizeof(control), "%s/%s", getenv("SLOW_DISK_CONTROL"),
	         on_loop ? "watch" : "hang");
	long fd = syscall(SYS_openat, AT_FDCWD, control, O_WRONLY | O_APPEND | O_CLOEXEC);
	if (fd < 0)
		return;
	syscall(SYS_write, fd, line, snprintf(line, sizeof(line), "%s %s\n", call, path));
	syscall(SYS_close, fd);
	while (!on_loop && syscall(SYS_faccessat, AT_FDCWD, control, F_OK) == 0)
		usleep(5000);
}

/* Either `fd` or `name` may be absent. Sockets, pipes and terminals have no path under the root. */
static void intercept(const char *call, int fd, const char *name)
{
	if (!ready)
		return;
	int saved = errno;
	char link[64] = "/proc/self/cwd", base[PATH_MAX] = "", path[2 * PATH_MAX];
	if (fd != AT_FDCWD)
		snprintf(link, sizeof(link), "/proc/self/fd/%d", fd);
	if (name[0] != '/')
		syscall(SYS_readlinkat, AT_FDCWD, link, base, sizeof(base) - 1);
	snprintf(path, sizeof(path), "%s%s%s", base, base[0] && name[0] ? "/" : "", name);
	note(call, path);
	errno = saved;
}

/* Every one of these takes at most six words and returns one, so one shape serves for all. */
#define WRAP(call, fd, name) \
	long wrap_##call(long a, long b, long c, long d, long e, long f) __asm__(#call); \
	long wrap_##call(long a, long b, long c, long d, long e, long f) \
	{ \
		intercept(#call, (int)(fd), (const char *)(name)); \
		long (*real)(long, long, long, long, long, long) = dlsym(RTLD_NEXT, #call); \
		return real(a, b, c, d, e, f); \
	}
#define BY_PATH(call) WRAP(call, AT_FDCWD, a)
#define BY_FOLDER(call) WRAP(call, a, b)
#define BY_DESCRIPTOR(call) WRAP(call, a, "")

/* clang-format off */
BY_PATH(open) BY_PATH(open64) BY_PATH(fopen) BY_PATH(fopen64) BY_PATH(opendir) BY_PATH(stat)
BY_PATH(stat64) BY_PATH(lstat) BY_PATH(lstat64) BY_PATH(access) BY_PATH(realpath) BY_PATH(readlink)
BY_PATH(mkdir) BY_PATH(rmdir) BY_PATH(unlink) BY_PATH(rename) BY_PATH(chmod) BY_PATH(mkdtemp)
BY_PATH(mkostemp) BY_PATH(mkostemp64) BY_PATH(statvfs) BY_PATH(statvfs64)
BY_FOLDER(openat) BY_FOLDER(openat64) BY_FOLDER(fstatat) BY_FOLDER(fstatat64) BY_FOLDER(mkdirat)
BY_FOLDER(unlinkat) BY_FOLDER(renameat) BY_FOLDER(renameat2) BY_FOLDER(readlinkat)
BY_FOLDER(faccessat) BY_FOLDER(fchmodat) BY_FOLDER(linkat)
BY_DESCRIPTOR(read) BY_DESCRIPTOR(write) BY_DESCRIPTOR(pread) BY_DESCRIPTOR(pread64)
BY_DESCRIPTOR(pwrite) BY_DESCRIPTOR(pwrite64) BY_DESCRIPTOR(fsync) BY_DESCRIPTOR(fdatasync)
BY_DESCRIPTOR(syncfs) BY_DESCRIPTOR(flock) BY_DESCRIPTOR(ftruncate) BY_DESCRIPTOR(ftruncate64)
BY_DESCRIPTOR(fdopendir)
