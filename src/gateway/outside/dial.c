#include "gateway/outside/dial.h"

#include <errno.h>
#include <fcntl.h>
#include <netdb.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/text.h"
#include "gateway/outside/private_ranges.h"

enum {
	MOST_ADDRESSES = 16,
	TIMEOUT_S = 15,
	/* How long one address has to itself before the next is tried too (RFC 8305). */
	HEAD_START_MS = 250,
};

struct candidates {
	struct addrinfo *all; /* for freeaddrinfo */
	const struct addrinfo *items[MOST_ADDRESSES];
	size_t count;
};

void dial_tune_socket(int fd)
{
	int yes = 1;
	struct timeval limit = {TIMEOUT_S};
	setsockopt(fd, IPPROTO_TCP, TCP_NODELAY, &yes, sizeof(yes));
	setsockopt(fd, SOL_SOCKET, SO_KEEPALIVE, &yes, sizeof(yes));
	setsockopt(fd, SOL_SOCKET, SO_RCVTIMEO, &limit, sizeof(limit));
	setsockopt(fd, SOL_SOCKET, SO_SNDTIMEO, &limit, sizeof(limit));
}

/* A NULL host is this machine's loopback, in both families. */
static bool look_up(const char *host, int port, struct candidates *found, struct error *error)
{
	char service[sizeof("65535")];
	snprintf(service, sizeof(service), "%d", port);
	struct addrinfo hints = {.ai_flags = AI_NUMERICSERV, .ai_socktype = SOCK_STREAM};
	*found = (struct candidates){0};
	int failure = getaddrinfo(host, service, &hints, &found->all);
	for (const struct addrinfo *each = found->all; each && found->count < MOST_ADDRESSES;
	     each = each->ai_next)
		found->items[found->count++] = each;
	return !failure || error_set(error, ERROR_NOT_FOUND, "cannot look up %s: %s",
	                             host ? host : "localhost", gai_strerror(failure));
}

static void candidates_finish(struct candidates *found)
{
	if (found->all)
		freeaddrinfo(found->all);
}

static void address_text(const struct addrinfo *address, char text[HOST_NAME_SIZE])
{
	getnameinfo(address->ai_addr, address->ai_addrlen, text, HOST_NAME_SIZE, NULL, 0,
	            NI_NUMERICHOST);
}

static bool drop_private(const struct dial_request *request, struct candidates *found,
                         struct dial_result *result, struct error *error)
{
	struct address_ranges ranges = {0};
	bool listed = private_ranges_list(&ranges, error);
	size_t kept = 0;
	for (size_t i = 0; listed && i < found->count; i++) {
		char text[HOST_NAME_SIZE] = "";
		address_text(found->items[i], text);
		if (strv_contains(request->named, text) ||
		    !address_ranges_hold(&ranges, found->items[i]->ai_addr))
			found->items[kept++] = found->items[i];
		else
			memcpy(result->refused, text, sizeof(text));
	}
	found->count = kept;
	free(ranges.items);
	return listed &&
	       (kept > 0 ||
	        error_set(error, ERROR_DENIED, "it leads to %s, which is private or this machine's",
	                  result->refused));
}

static int start_connecting(const struct addrinfo *address, int *failure)
{
	int fd = socket(address->ai_family, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
	if (fd >= 0 &&
	    (connect(fd, address->ai_addr, address->ai_addrlen) == 0 || errno == EINPROGRESS))
		return fd;
	*failure = errno;
	if (fd >= 0)
		close(fd);
	return -1;
}

/* Takes the attempt that has succeeded, if one has, and closes those that have failed. */
static int take_winner(struct pollfd *attempts, size_t count, size_t *pending, int *failure)
{
	for (struct pollfd *attempt = attempts; attempt < attempts + count; attempt++) {
		int fd = attempt->fd;
		if (!attempt->revents)
			continue;
		*attempt = (struct pollfd){-1};
		--*pending;
		getsockopt(fd, SOL_SOCKET, SO_ERROR, failure, &(socklen_t){sizeof(*failure)});
		if (!*failure)
			return fd;
		close(fd);
	}
	return -1;
}

static int connect_any(const struct candidates *found, const char *what, struct error *error)
{
	struct pollfd attempts[MOST_ADDRESSES];
	size_t started = 0, pending = 0;
	int fd = -1, failure = 0;
	while (fd < 0 && (started < found->count || pending > 0)) {
		if (started < found->count) {
			attempts[started] = (struct pollfd){
				start_connecting(found->items[started], &failure), POLLOUT};
			if (attempts[started++].fd < 0)
				continue;
			pending++;
		}
		bool is_last = started == found->count;
		if (poll(attempts, started, is_last ? TIMEOUT_S * 1000 : HEAD_START_MS) == 0 &&
		    is_last) {
			failure = ETIMEDOUT;
			break;
		}
		fd = take_winner(attempts, started, &pending, &failure);
	}
	for (size_t i = 0; i < started; i++)
		if (attempts[i].fd >= 0)
			close(attempts[i].fd);
	if (fd < 0) {
		error_set(error, ERROR_NETWORK, "cannot connect to %s: %s", what,
		          strerror(failure));
		return -1;
	}
	fcntl(fd, F_SETFL, 0);
	dial_tune_socket(fd);
	return fd;
}

/* For a host that the user named, and that therefore needs no judging. */
static int connect_trusted(const char *host, int port, struct error *error)
{
	struct candidates found;
	int fd = look_up(host, port, &found, error)
	                 ? connect_any(&found, host ? host : "this machine", error)
	                 : -1;
	candidates_finish(&found);
	return fd;
}

static bool dial_by_proxy(const struct dial_request *request, struct dial_result *result,
                          struct error *error)
{
	struct proxy *proxy = &result->proxy;
	result->fd = connect_trusted(proxy->host, proxy->port, error);
	if (result->fd < 0)
		return error_wrap(error, "the proxy");
	if (request->port == HTTP_PORT)
		return true;
	bool open = proxy_tunnel(proxy, result->fd, request->host, request->port, error);
	*proxy = (struct proxy){0};
	return open;
}

/* The proxy looks the name up for itself, so it may be used only if no address is in doubt. */
static bool suits_proxy(const struct candidates *found, const struct dial_result *result)
{
	char first[HOST_NAME_SIZE] = "";
	address_text(found->items[0], first);
	return !result->refused[0] && !text_equals(first, "::1") &&
	       !span_starts_with(span_of(first), "127.");
}

bool dial_host(const struct dial_request *request, struct dial_result *result, struct error *error)
{
	*result = (struct dial_result){.fd = -1};
	/* Servers that listen on "localhost" take either family. */
	if (text_equals(request->host, "127.0.0.1") && strv_contains(request->named, request->host))
		return (result->fd = connect_trusted(NULL, request->port, error)) >= 0;
	if (!proxy_choose(request->host, request->port, &result->proxy, error))
		return false;
	struct candidates found;
	bool has_proxy = result->proxy.host[0], connected;
	if (!look_up(request->host, request->port, &found, error)) {
		/* Behind a proxy, this machine often cannot look up outside names at all. */
		connected = has_proxy && dial_by_proxy(request, result, error);
	} else if (!drop_private(request, &found, result, error)) {
		connected = false;
	} else if (has_proxy && suits_proxy(&found, result)) {
		connected = dial_by_proxy(request, result, error);
	} else {
		result->proxy = (struct proxy){0};
		connected = (result->fd = connect_any(&found, request->host, error)) >= 0;
	}
	candidates_finish(&found);
	return connected;
}
