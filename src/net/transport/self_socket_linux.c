#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include "loop/descriptor.h"
#include "net/transport/self_socket.h"

/* Binding to no name has the kernel choose a free abstract one. */
int self_socket_open(struct scope *scope, const char **address)
{
	int fd = descriptor_own(scope,
	                        socket(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0));
	struct sockaddr_un bound = {.sun_family = AF_UNIX};
	socklen_t size = sizeof(bound);
	if (fd < 0 || bind(fd, (struct sockaddr *)&bound, sizeof(sa_family_t)) != 0 ||
	    listen(fd, SOMAXCONN) != 0 || getsockname(fd, (struct sockaddr *)&bound, &size) != 0)
		return -1;
	bound.sun_path[0] = '@';
	*address = scope_strdup(scope, bound.sun_path);
	return fd;
}

/* Anyone can dial an abstract socket. */
static bool is_this_process(int fd)
{
	struct ucred peer;
	socklen_t size = sizeof(peer);
	return getsockopt(fd, SOL_SOCKET, SO_PEERCRED, &peer, &size) == 0 && peer.pid == getpid();
}

int self_socket_accept(int listener)
{
	int fd = accept4(listener, NULL, NULL, SOCK_NONBLOCK | SOCK_CLOEXEC);
	if (fd < 0 || is_this_process(fd))
		return fd;
	close(fd);
	return -1;
}
