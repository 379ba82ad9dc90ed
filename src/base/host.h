/*
 * What Linux does better than POSIX allows. The build takes host_linux.c along with local
 * sandboxes, and otherwise host_posix.c. Each call that fails sets errno.
 */
#pragma once

#include <stdbool.h>
#include <sys/types.h>

/* macOS has other names for the times in struct stat. */
#ifdef __APPLE__
#define st_atim st_atimespec
#define st_ctim st_ctimespec
#define st_mtim st_mtimespec
#endif

/*
 * pipe(2), socket(2) and accept(2), for descriptors that the programs we start do not inherit.
 * `flags` is O_NONBLOCK or 0, and sockets never block. Only Linux does each in one step.
 */
int host_pipe(int ends[2], int flags);
int host_socket(int family, int type);
int host_accept(int listener);

/* openat(2) of a folder that is only to be passed through, and so need not be readable. */
int host_open_folder(int parent, const char *path, int flags);
/* Like rename(2), but a path that is taken is EEXIST. ENOSYS or EINVAL where it cannot be done. */
bool host_rename_exclusively(const char *path, const char *new_path);
/* Waits until the file system that holds `fd` is on its disk. POSIX can only sync them all. */
bool host_sync_file_system(int fd);
/* Copies some of `length` bytes at `offset` to the same place in `to`, and returns how many. */
ssize_t host_copy_range(int from, int to, off_t offset, size_t length);

/* Opens the terminal or pipe behind `fd` anew. POSIX can do so only for a terminal. */
int host_reopen(int fd, int flags);
/*
 * A short path, to free, that leads to the socket at `path` while `*fd` stays open. POSIX has
 * none, and gives NULL with ENAMETOOLONG.
 */
char *host_shorten_path(const char *path, int *fd);

/* Gives freed memory back to the system, where the allocator would otherwise keep it. */
void host_return_memory(void);
/* The same for the whole pages of an allocation that holds nothing yet, until they are written. */
void host_release_pages(void *memory, size_t size);
