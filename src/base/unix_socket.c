#include "base/unix_socket.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/host.h"

int unix_socket_open(const char *folder, const char *name, int type, bool binds)
{
	struct sockaddr_un address = {AF_UNIX};
	int folder_fd = -1, fd = -1;
	bool fits = strlen(folder) + 1 + strlen(name) < sizeof(address.sun_path);
	char *usable = fits ? xstrdup(folder) : host_shorten_path(folder, &folder_fd);
	if (usable) {
		snprintf(address.sun_path, sizeof(address.sun_path), "%s/%s", usable, name);
		fd = host_socket(AF_UNIX, type);
	}
	const struct sockaddr *generic = (const struct sockaddr *)&address;
	bool opened = fd >= 0 && (binds ? bind(fd, generic, sizeof(address))
	                                : connect(fd, generic, sizeof(address))) == 0;
	int failure = errno;
	if (!opened && fd >= 0)
		close(fd);
	if (folder_fd >= 0)
		close(folder_fd);
	free(usable);
	errno = failure;
	return opened ? fd : -1;
}
