#include "gateway/inside/namespace.h"

#include <errno.h>
#include <fcntl.h>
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

/* Root could change this machine's routes, if a sandbox's settings were edited to ask for it. */
static bool is_our_own(int network)
{
	struct stat theirs, ours;
	return fstat(network, &theirs) != 0 || stat("/proc/self/ns/net", &ours) != 0 ||
	       theirs.st_ino == ours.st_ino;
}

bool namespace_open(struct network_namespace *inside, pid_t pid, struct error *error)
{
	char path[32];
	snprintf(path, sizeof(path), "/proc/%d/ns/net", pid);
	inside->network = open(path, O_RDONLY | O_CLOEXEC);
	/* Not the process's own: bubblewrap nests a second, which has no say over the network. */
	inside->user = inside->network < 0 ? -1 : ioctl(inside->network, NS_GET_USERNS);
	if (inside->user < 0)
		error_set(error, ERROR_SYSTEM, "cannot enter %s: %s", path, strerror(errno));
	else if (is_our_own(inside->network))
		error_set(error, ERROR_CONFLICT, "the sandbox has no network of its own");
	else
		return true;
	namespace_close(inside);
	return false;
}

void namespace_close(struct network_namespace *inside)
{
	if (inside->user >= 0)
		close(inside->user);
	if (inside->network >= 0)
		close(inside->network);
	inside->network = inside->user = -1;
}

/* Puts a new socket at `fd`. Returns an errno, or 0. */
static int enter_and_replace(const struct network_namespace *inside, int fd, int domain, int type,
                             int protocol)
{
	if (setns(inside->user, CLONE_NEWUSER) != 0 || setns(inside->network, CLONE_NEWNET) != 0)
		return errno;
	int made = socket(domain, type | SOCK_CLOEXEC, protocol);
	if (made < 0)
		return errno;
	dup3(made, fd, O_CLOEXEC);
	close(made);
	return 0;
}

/* There is no way back out of a user namespace, so a child that shares our descriptors goes in. */
int namespace_socket(const struct network_namespace *inside, int domain, int type, int protocol)
{
	int fd = fcntl(inside->network, F_DUPFD_CLOEXEC, 0);
	if (fd < 0)
		return -1;
	pid_t child = (pid_t)syscall(SYS_clone, CLONE_FILES, 0, 0, 0, 0);
	if (child == 0)
		syscall(SYS_exit, enter_and_replace(inside, fd, domain, type, protocol));
	int status = 0;
	bool ended = child > 0 && TEMP_FAILURE_RETRY(waitpid(child, &status, (int)__WCLONE)) > 0;
	if (ended && status == 0)
		return fd;
	int failure = !ended ? errno : WIFEXITED(status) ? WEXITSTATUS(status) : EINTR;
	close(fd);
	errno = failure;
	return -1;
}

int namespace_listen(const struct network_namespace *inside, int type, struct in_addr address,
                     int port)
{
	int fd = namespace_socket(inside, AF_INET, type | SOCK_NONBLOCK, 0);
	if (fd < 0)
		return -1;
	/* With UDP this would let the sandbox bind the same port. */
	int reuse = type == SOCK_STREAM;
	setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &reuse, sizeof(reuse));
	struct sockaddr_in where = {AF_INET, htons((uint16_t)port), address};
	if (bind(fd, (struct sockaddr *)&where, sizeof(where)) == 0 &&
	    (type != SOCK_STREAM || listen(fd, SOMAXCONN) == 0))
		return fd;
	int failure = errno;
	close(fd);
	errno = failure;
	return -1;
}
