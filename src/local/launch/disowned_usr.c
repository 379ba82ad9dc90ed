#include "local/launch/disowned_usr.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/mount.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/files.h"

enum {
	STACK_SIZE = 16 * 1024
};

/* It shares our memory, so it makes no call that a sanitizer or the C library keeps state for. */
__attribute__((no_sanitize_address)) static int wait_for_kill(void *unused)
{
	syscall(SYS_prctl, PR_SET_PDEATHSIG, SIGKILL);
	return (int)syscall(SYS_ppoll, NULL, 0, NULL, NULL, 0);
}

static int open_of(pid_t pid, const char *name, int flags)
{
	char path[64];
	snprintf(path, sizeof(path), "/proc/%d/%s", pid, name);
	return open(path, flags | O_CLOEXEC);
}

static void map_root_to_nobody(pid_t pid, const char *map)
{
	int fd = open_of(pid, map, O_WRONLY);
	if (fd < 0)
		return;
	write_all(fd, span_of("0 65534 1"));
	close(fd);
}

/* The kernel takes a mount's mapping from a user namespace, which takes a process to make. */
static int open_mapping(void)
{
	_Alignas(16) char stack[STACK_SIZE];
	pid_t pid = clone(wait_for_kill, stack + sizeof(stack),
	                  CLONE_NEWUSER | CLONE_VM | CLONE_FILES, NULL);
	if (pid < 0)
		return -1;
	map_root_to_nobody(pid, "uid_map");
	map_root_to_nobody(pid, "gid_map");
	int mapping = open_of(pid, "ns/user", O_RDONLY);
	kill(pid, SIGKILL);
	TEMP_FAILURE_RETRY(waitpid(pid, NULL, __WALL));
	return mapping;
}

int disowned_usr_open(void)
{
	int tree = (int)syscall(SYS_open_tree, AT_FDCWD, "/usr",
	                        OPEN_TREE_CLONE | OPEN_TREE_CLOEXEC | AT_RECURSIVE);
	if (tree < 0)
		return -1;
	int mapping = open_mapping();
	struct mount_attr attributes = {.attr_set = MOUNT_ATTR_IDMAP, .userns_fd = (__u64)mapping};
	if (syscall(SYS_mount_setattr, tree, "", AT_EMPTY_PATH | AT_RECURSIVE, &attributes,
	            sizeof(attributes)) != 0) {
		close(tree);
		tree = -1;
	}
	if (mapping >= 0)
		close(mapping);
	return tree;
}

bool disowned_usr_attach(int tree, const char *folder)
{
	return unshare(CLONE_NEWNS) == 0 &&
	       syscall(SYS_mount, NULL, "/", NULL, MS_SLAVE | MS_REC, NULL) == 0 &&
	       syscall(SYS_move_mount, tree, "", AT_FDCWD, folder, MOVE_MOUNT_F_EMPTY_PATH) == 0;
}
