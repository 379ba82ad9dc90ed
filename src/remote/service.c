#include "remote/service.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

#include "base/host.h"
#include "base/paths.h"

enum {
	INHERITED_LIMIT = 1024
};

/* `*folder` is a descriptor to close once the address has been used, or -1. */
static bool set_address(struct sockaddr_un *address, const char *path, int *folder)
{
	*address = (struct sockaddr_un){.sun_family = AF_UNIX};
	*folder = -1;
	if (strlen(path) < sizeof(address->sun_path))
		return memcpy(address->sun_path, path, strlen(path));
	char *parent = path_dirname(path), *alias = host_shorten_path(parent, folder);
	bool shortened = alias != NULL;
	if (shortened)
		snprintf(address->sun_path, sizeof(address->sun_path), "%s%s", alias,
		         strrchr(path, '/'));
	free(alias);
	free(parent);
	return shortened;
}

static int open_socket(const char *path, bool listens)
{
	struct sockaddr_un address;
	const struct sockaddr *any = (const struct sockaddr *)&address;
	int folder;
	int fd = set_address(&address, path, &folder) ? host_socket(AF_UNIX, SOCK_STREAM) : -1;
	bool opened =
		fd >= 0 && (listens ? bind(fd, any, sizeof(address)) == 0 &&
	                                      chmod(path, 0600) == 0 && listen(fd, SOMAXCONN) == 0
	                            : connect(fd, any, sizeof(address)) == 0);
	int failure = errno;
	if (folder >= 0)
		close(folder);
	if (fd >= 0 && !opened)
		close(fd);
	errno = failure;
	return opened ? fd : -1;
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
	if (fd < 0)
		error_set_errno(error, errno, "cannot listen on %s", path);
	return fd;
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
