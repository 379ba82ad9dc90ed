#include "server/listener.h"

#include <arpa/inet.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

#include "base/host.h"
#include "base/units.h"

static const char inherited_prefix[] = "fd:";
static const char unix_prefix[] = "unix:";

union address {
	struct sockaddr any;
	struct sockaddr_in v4;
	struct sockaddr_in6 v6;
	struct sockaddr_un local;
};

static bool refuse_address(const char *address, struct error *error)
{
	error_set(error, ERROR_USAGE, "cannot listen on \"%s\"", address);
	return error_advise(error, "give a numeric address and a port, such as 127.0.0.1:8080");
}

static bool parse_tcp(const char *text, union address *address, socklen_t *size)
{
	const char *colon = strrchr(text, ':');
	uint64_t port;
	char host[INET6_ADDRSTRLEN + 2];
	if (!colon || !parse_number(span_of(colon + 1), UINT16_MAX, &port) ||
	    (size_t)(colon - text) >= sizeof(host))
		return false;

	int length = snprintf(host, sizeof(host), "%.*s", (int)(colon - text), text);
	if (length > 2 && host[0] == '[' && host[length - 1] == ']') {
		host[length - 1] = '\0';
		address->v6 =
			(struct sockaddr_in6){.sin6_family = AF_INET6, .sin6_port = htons(port)};
		*size = sizeof(address->v6);
		return inet_pton(AF_INET6, host + 1, &address->v6.sin6_addr) == 1;
	}
	address->v4 = (struct sockaddr_in){.sin_family = AF_INET, .sin_port = htons(port)};
	*size = sizeof(address->v4);
	return inet_pton(AF_INET, strcmp(host, "localhost") == 0 ? "127.0.0.1" : host,
	                 &address->v4.sin_addr) == 1;
}

/* A socket file outlives its server. One that still answers is left for bind to refuse. */
static void remove_stale_socket(const struct sockaddr_un *address)
{
	struct stat status;
	if (lstat(address->sun_path, &status) != 0 || !S_ISSOCK(status.st_mode))
		return;
	int probe = host_socket(AF_UNIX, SOCK_STREAM);
	if (probe < 0)
		return;
	if (connect(probe, (const struct sockaddr *)address, sizeof(*address)) != 0 &&
	    errno == ECONNREFUSED)
		unlink(address->sun_path);
	close(probe);
}

/* Returns -1 with errno set. */
static int bind_and_listen(const union address *address, socklen_t size)
{
	int fd = host_socket(address->any.sa_family, SOCK_STREAM);
	if (fd < 0)
		return -1;
	int yes = 1;
	setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &yes, sizeof(yes));
	/* Linux gives the file of a unix socket the mode that the socket has when it is bound. */
	fchmod(fd, 0600);
	if (bind(fd, &address->any, size) == 0 && listen(fd, SOMAXCONN) == 0)
		return fd;
	int failure = errno;
	close(fd);
	errno = failure;
	return -1;
}

static bool open_tcp(struct server_listener *listener, const char *text, struct error *error)
{
	union address address;
	socklen_t size;
	if (!parse_tcp(text, &address, &size))
		return refuse_address(text, error);
	listener->fd = bind_and_listen(&address, size);
	return listener->fd >= 0 || error_set_errno(error, errno, "cannot listen on %s", text);
}

static bool open_unix(struct server_listener *listener, const char *path, struct error *error)
{
	union address address = {.local.sun_family = AF_UNIX};
	size_t room = sizeof(address.local.sun_path);
	if (!*path || strlen(path) >= room)
		return error_set(error, ERROR_USAGE, "a socket's path must have 1 to %zu bytes",
		                 room - 1);
	memcpy(address.local.sun_path, path, strlen(path) + 1);
	remove_stale_socket(&address.local);
	listener->fd = bind_and_listen(&address, sizeof(address.local));
	return listener->fd >= 0 || error_set_errno(error, errno, "cannot listen on %s", path);
}

static bool open_inherited(struct server_listener *listener, const char *number,
                           struct error *error)
{
	uint64_t fd;
	int listening = 0;
	socklen_t size = sizeof(listening);
	if (!parse_number(span_of(number), INT_MAX, &fd) ||
	    getsockopt((int)fd, SOL_SOCKET, SO_ACCEPTCONN, &listening, &size) != 0 || !listening)
		return error_set(error, ERROR_USAGE, "descriptor %s is not a listening socket",
		                 number);
	listener->fd = (int)fd;
	fcntl(listener->fd, F_SETFD, FD_CLOEXEC);
	fcntl(listener->fd, F_SETFL, O_NONBLOCK);
	return true;
}

static void describe(struct server_listener *listener, const char *asked)
{
	union address bound = {0};
	socklen_t size = sizeof(bound);
	char host[INET6_ADDRSTRLEN];
	getsockname(listener->fd, &bound.any, &size);
	listener->is_tcp = bound.any.sa_family != AF_UNIX;
	/* Both kinds of internet address have the port in the same place. */
	listener->port = listener->is_tcp ? ntohs(bound.v4.sin_port) : 0;
	if (bound.any.sa_family == AF_INET)
		snprintf(listener->address, sizeof(listener->address), "%s:%d",
		         inet_ntop(AF_INET, &bound.v4.sin_addr, host, sizeof(host)),
		         listener->port);
	else if (bound.any.sa_family == AF_INET6)
		snprintf(listener->address, sizeof(listener->address), "[%s]:%d",
		         inet_ntop(AF_INET6, &bound.v6.sin6_addr, host, sizeof(host)),
		         listener->port);
	else
		snprintf(listener->address, sizeof(listener->address), "%s", asked);
}

bool server_listener_open(struct server_listener *listener, const char *address,
                          struct error *error)
{
	bool opened;
	if (span_starts_with(span_of(address), inherited_prefix))
		opened = open_inherited(listener, address + strlen(inherited_prefix), error);
	else if (span_starts_with(span_of(address), unix_prefix))
		opened = open_unix(listener, address + strlen(unix_prefix), error);
	else
		opened = open_tcp(listener, address, error);
	if (opened)
		describe(listener, address);
	return opened;
}
