#include <stdio.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include "base/host.h"
#include "loop/descriptor.h"
#include "net/transport/self_socket.h"

static void remove_path(void *path)
{
	remove(path);
}

int self_socket_open(struct scope *scope, const char **address)
{
	/* Not $TMPDIR, which may be too long for a socket's address. */
	char *folder = scope_strdup(scope, "/tmp/dunemux-self-XXXXXX");
	if (!mkdtemp(folder))
		return -1;
	scope_on_destroy(scope, remove_path, folder);

	struct sockaddr_un *bound = scope_alloc(scope, sizeof(*bound));
	bound->sun_family = AF_UNIX;
	snprintf(bound->sun_path, sizeof(bound->sun_path), "%s/socket", folder);
	scope_on_destroy(scope, remove_path, bound->sun_path);
	int fd = descriptor_own(scope, host_socket(AF_UNIX, SOCK_STREAM));
	if (fd < 0 || bind(fd, (struct sockaddr *)bound, sizeof(*bound)) != 0 ||
	    listen(fd, SOMAXCONN) != 0)
		return -1;
	*address = bound->sun_path;
	return fd;
}

int self_socket_accept(int listener)
{
	return host_accept(listener);
}
