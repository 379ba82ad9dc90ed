#include "local/launch/agent_socket.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include "base/digest.h"
#include "base/files.h"
#include "base/paths.h"

/* The checksum keeps apart long names, and installations that share a runtime folder. */
char *agent_socket_path(const struct folder *folder, struct error *error)
{
	char *directory = path_runtime_directory(error);
	if (!directory)
		return NULL;
	char checksum[CHECKSUM_SIZE];
	digest_of(span_of(folder->path), checksum);
	char *path = xasprintf("%s/%.24s-%.12s.sock", directory, folder->name, checksum);
	free(directory);
	return path;
}

/* An address holds 107 bytes, so the folder is named by a descriptor. */
static bool bind_to(int fd, const char *path)
{
	char *directory = path_dirname(path), *name = path_basename(path);
	int parent = open(directory, O_PATH | O_DIRECTORY | O_CLOEXEC);
	struct sockaddr_un address = {.sun_family = AF_UNIX};
	snprintf(address.sun_path, sizeof(address.sun_path), "/proc/self/fd/%d/%s", parent, name);
	bool bound = parent >= 0 && bind(fd, (struct sockaddr *)&address, sizeof(address)) == 0;
	if (parent >= 0)
		close(parent);
	free(name);
	free(directory);
	return bound;
}

bool agent_socket_open(struct agent_socket *listener, const char *path, struct error *error)
{
	unlink(path);
	listener->handle = -1;
	listener->fd = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
	if (listener->fd >= 0 && bind_to(listener->fd, path) &&
	    listen(listener->fd, SOMAXCONN) == 0)
		listener->handle = open(path, O_PATH | O_CLOEXEC);
	if (listener->handle >= 0)
		return true;
	error_set(error, ERROR_SYSTEM, "cannot listen on %s: %s", path, strerror(errno));
	agent_socket_close(listener);
	return false;
}

void agent_socket_close(struct agent_socket *listener)
{
	if (listener->fd >= 0)
		close(listener->fd);
	if (listener->handle >= 0)
		close(listener->handle);
	listener->fd = listener->handle = -1;
}

int agent_socket_connect(int handle)
{
	struct sockaddr_un address = {.sun_family = AF_UNIX};
	snprintf(address.sun_path, sizeof(address.sun_path), "/proc/self/fd/%d", handle);
	int fd = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
	if (fd < 0 || connect(fd, (struct sockaddr *)&address, sizeof(address)) == 0)
		return fd;
	close(fd);
	return -1;
}

int agent_socket_probe(const struct agent_socket *listener, struct error *error)
{
	int fd = agent_socket_connect(listener->handle);
	if (fd >= 0 && write_all(fd, span_of("GET /health HTTP/1.1\r\nHost: localhost\r\n\r\n")))
		return fd;
	error_set(error, ERROR_SYSTEM, "cannot connect to the new socket: %s", strerror(errno));
	if (fd >= 0)
		close(fd);
	return -1;
}
