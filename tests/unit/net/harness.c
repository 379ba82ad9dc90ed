#include "harness.h"

#include <arpa/inet.h>
#include <errno.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include "base/host.h"

enum {
	READ_SIZE = 256 * 1024,
	BLOCKED_AFTER_TURNS = 50,
};

static struct harness *harness_create(int family)
{
	struct harness *harness = xcalloc(1, sizeof(*harness));
	harness->loop = loop_create_manual();
	harness->scope = scope_create(loop_scope(harness->loop));
	harness->listener = socket(family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
	harness->connection = -1;
	snprintf(harness->folder, sizeof(harness->folder), "/tmp/dunemux-net-XXXXXX");
	assert_non_null(mkdtemp(harness->folder));
	return harness;
}

int harness_on_tcp(void **state)
{
	struct harness *harness = *state = harness_create(AF_INET);
	struct sockaddr_in address = {AF_INET, .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
	socklen_t size = sizeof(address);
	assert_int_equal(bind(harness->listener, (struct sockaddr *)&address, size), 0);
	getsockname(harness->listener, (struct sockaddr *)&address, &size);
	char url[32];
	snprintf(url, sizeof(url), "http://127.0.0.1:%d", ntohs(address.sin_port));
	harness->origin.url = scope_strdup(loop_scope(harness->loop), url);
	return listen(harness->listener, SOMAXCONN);
}

static bool can_shorten_paths(void)
{
	int fd;
	free(host_shorten_path("/", &fd));
	return fd >= 0 && close(fd) == 0;
}

/* Where that works, the path is too long for a socket address, as under a deep XDG_RUNTIME_DIR. */
int harness_on_unix(void **state)
{
	struct harness *harness = *state = harness_create(AF_UNIX);
	struct sockaddr_un address = {.sun_family = AF_UNIX};
	snprintf(address.sun_path, sizeof(address.sun_path), "%s/socket", harness->folder);
	assert_int_equal(bind(harness->listener, (struct sockaddr *)&address, sizeof(address)), 0);
	char path[256];
	snprintf(path, sizeof(path), "%s/%0*d", harness->folder, can_shorten_paths() ? 150 : 1, 0);
	assert_int_equal(rename(address.sun_path, path), 0);
	harness->origin.kind = ORIGIN_SOCKET;
	harness->origin.socket_path = scope_strdup(loop_scope(harness->loop), path);
	return listen(harness->listener, SOMAXCONN);
}

int harness_end(void **state)
{
	struct harness *harness = *state;
	if (harness->origin.kind == ORIGIN_SOCKET)
		unlink(harness->origin.socket_path);
	loop_destroy(harness->loop);
	peer_hang_up(harness);
	peer_stop_listening(harness);
	int result = rmdir(harness->folder);
	free(harness);
	return result;
}

void peer_accept(struct harness *harness)
{
	peer_hang_up(harness);
	AWAIT(harness->loop, peer_has_caller(harness));
	harness->connection = accept4(harness->listener, NULL, NULL, SOCK_NONBLOCK | SOCK_CLOEXEC);
	assert_true(harness->connection >= 0);
}

/* False at the end of the connection. */
static bool read_some(struct harness *harness)
{
	char *room = buffer_reserve(&harness->received, READ_SIZE);
	ssize_t count = read(harness->connection, room, READ_SIZE);
	bool open = count > 0 || (count < 0 && errno == EAGAIN);
	buffer_commit(&harness->received, count > 0 ? (size_t)count : 0);
	return open;
}

const char *peer_read_head(struct harness *harness)
{
	const char *end = NULL;
	while (!end) {
		if (harness->connection < 0)
			peer_accept(harness);
		AWAIT(harness->loop,
		      !read_some(harness) ||
		              (end = strstr(buffer_text(&harness->received), "\r\n\r\n")));
		if (!end)
			peer_hang_up(harness);
	}
	size_t length = (size_t)(end - harness->received.data) + 4;
	char *head = scope_alloc(loop_scope(harness->loop), length + 1);
	memcpy(head, harness->received.data, length);
	buffer_consume(&harness->received, length);
	return head;
}

void peer_receive(struct harness *harness, size_t length)
{
	AWAIT(harness->loop, !read_some(harness) || harness->received.length >= length);
	assert_true(harness->received.length >= length);
}

static size_t write_some(const struct harness *harness, struct span *bytes)
{
	ssize_t count = write(harness->connection, bytes->data, bytes->length);
	*bytes = span_after(*bytes, count > 0 ? (size_t)count : 0);
	return bytes->length;
}

void peer_send(struct harness *harness, struct span bytes)
{
	AWAIT(harness->loop, write_some(harness, &bytes) == 0);
}

size_t peer_send_until_blocked(struct harness *harness, struct span bytes)
{
	struct span rest = bytes;
	for (int idle = 0; idle < BLOCKED_AFTER_TURNS && rest.length > 0;) {
		size_t before = rest.length;
		idle = write_some(harness, &rest) == before ? idle + 1 : 0;
		turn_loop(harness->loop);
	}
	return bytes.length - rest.length;
}

void peer_await_end(struct harness *harness)
{
	AWAIT(harness->loop, !read_some(harness));
}

void peer_hang_up(struct harness *harness)
{
	if (harness->connection >= 0)
		close(harness->connection);
	harness->connection = -1;
	buffer_finish(&harness->received);
}

void peer_stop_listening(struct harness *harness)
{
	if (harness->listener >= 0)
		close(harness->listener);
	harness->listener = -1;
}

bool peer_has_caller(const struct harness *harness)
{
	return poll(&(struct pollfd){.fd = harness->listener, .events = POLLIN}, 1, 0) > 0;
}
