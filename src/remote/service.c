#include "remote/service.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/paths.h"
#include "base/unix_socket.h"

enum {
	INHERITED_LIMIT = 1024
};

static int open_socket(const char *path, bool binds)
{
	char *folder = path_dirname(path), *name = path_basename(path);
	int fd = unix_socket_open(folder, name, SOCK_STREAM, binds), failure = errno;
	free(name);
	free(folder);
	errno = failure;
	return fd;
}

int service_connect(const char *path)
{
	return open_socket(path, false);
}

bool service_answers(const char *path)
{
	int fd = service_connect(path);
	if (fd >= 0)
		close(fd);
	return fd >= 0 || errno == EAGAIN;
}

int service_listen(const char *path, struct error *error)
{
	unlink(path);
	int fd = open_socket(path, true);
	if (fd >= 0 && chmod(path, 0600) == 0 && listen(fd, SOMAXCONN) == 0)
		return fd;
	error_set_errno(error, errno, "cannot listen on %s", path);
	if (fd >= 0)
		close(fd);
	return -1;
}

int service_lock(const char *path, struct error *error)
{
	char *folder = path_dirname(path), *lock = path_join(folder, "sockets.lock");
	int fd = open(lock, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
	if (fd < 0)
		error_set_errno(error, errno, "cannot write %s", lock);
	else
		flock(fd, LOCK_EX);
	free(lock);
	free(folder);
	return fd;
}

void service_close_inherited(void)
{
	for (int fd = STDERR_FILENO + 1; fd < INHERITED_LIMIT; fd++)
		close(fd);
}

bool service_detach(struct error *error)
{
	/* Before the fork, so that a Ctrl-C for the caller can never reach the copy. */
	setsid();
	pid_t pid = fork();
	if (pid < 0)
		return error_set_errno(error, errno, "cannot start a process");
	if (pid > 0)
		_exit(EXIT_SUCCESS);
	int nothing = open("/dev/null", O_RDWR | O_CLOEXEC);
	for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
		dup2(nothing, fd);
	close(nothing);
	return true;
}
