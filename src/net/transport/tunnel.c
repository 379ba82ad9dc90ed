#include "net/transport/tunnel.h"

#include <errno.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/buffer.h"
#include "loop/descriptor.h"
#include "loop/loop.h"
#include "net/transport/dial.h"
#include "net/transport/hatch.h"

enum {
	PIECE_SIZE = 64 * 1024
};

/* Each direction holds one piece, and reads no more until that is passed on. */
struct tunnel {
	struct scope *scope;
	tunnel_callback done;
	void *context;
	CURL *handle;
	struct scope *listening;
	int listener, near_fd;
	struct loop_watch *near, *far;
	struct buffer outgoing, incoming;
	bool near_ended, far_ended;
	bool far_deaf; /* sending failed, but what it said last may still be there to read */
	uint64_t received;
};

static bool read_near(struct tunnel *tunnel)
{
	if (tunnel->near_ended || tunnel->outgoing.length > 0)
		return false;
	char piece[PIECE_SIZE];
	ssize_t count = read(tunnel->near_fd, piece, sizeof(piece));
	if (count > 0)
		buffer_append(&tunnel->outgoing, piece, (size_t)count);
	else if (count == 0 || errno != EAGAIN)
		tunnel->near_ended = true;
	return count > 0;
}

static bool write_far(struct tunnel *tunnel)
{
	struct buffer *outgoing = &tunnel->outgoing;
	if (outgoing->length == 0)
		return false;
	size_t count = 0;
	if (!tunnel->far_deaf) {
		CURLcode result =
			libcurl.easy_send(tunnel->handle, outgoing->data, outgoing->length, &count);
		if (result == CURLE_AGAIN)
			return false;
		tunnel->far_deaf = result != CURLE_OK;
	}
	buffer_consume(outgoing, tunnel->far_deaf ? outgoing->length : count);
	return true;
}

static bool read_far(struct tunnel *tunnel)
{
	if (tunnel->far_ended || tunnel->incoming.length > 0)
		return false;
	char piece[PIECE_SIZE];
	size_t count = 0;
	if (libcurl.easy_recv(tunnel->handle, piece, sizeof(piece), &count) == CURLE_AGAIN)
		return false;
	buffer_append(&tunnel->incoming, piece, count);
	tunnel->received += count;
	tunnel->far_ended = count == 0;
	return count > 0;
}

static bool write_near(struct tunnel *tunnel)
{
	if (tunnel->incoming.length == 0)
		return false;
	ssize_t count = write(tunnel->near_fd, tunnel->incoming.data, tunnel->incoming.length);
	if (count >= 0)
		buffer_consume(&tunnel->incoming, (size_t)count);
	else if (errno != EAGAIN)
		tunnel->near_ended = true;
	return count > 0;
}

static unsigned events_of(bool readable, bool writable)
{
	return (readable ? LOOP_READABLE : 0) | (writable ? LOOP_WRITABLE : 0);
}

/* TLS may hold bytes that the socket no longer shows, so this goes on until something blocks. */
static void pump(void *context, unsigned events)
{
	struct tunnel *tunnel = context;
	while (write_far(tunnel) || read_near(tunnel))
		continue;
	while (write_near(tunnel) || read_far(tunnel))
		continue;
	if (tunnel->far_ended)
		shutdown(tunnel->near_fd, SHUT_WR);

	bool open = !tunnel->near_ended;
	bool sending = tunnel->outgoing.length > 0, receiving = tunnel->incoming.length > 0;
	loop_watch_set(tunnel->near, events_of(open && !sending, open && receiving));
	loop_watch_set(tunnel->far, events_of(open && !receiving && !tunnel->far_ended, sending));
}

/* A close frame is often written just before the end. */
static void send_last_words(void *context)
{
	while (write_far(context) || read_near(context))
		continue;
}

static void on_caller(void *context, unsigned events)
{
	struct tunnel *tunnel = context;
	int fd = hatch_accept(tunnel->listener);
	if (fd < 0)
		return;
	scope_destroy(tunnel->listening);
	tunnel->near_fd = descriptor_own(tunnel->scope, fd);
	tunnel->near = loop_watch_create(tunnel->scope, fd, pump, tunnel);
	scope_on_destroy(tunnel->scope, send_last_words, tunnel);
	pump(tunnel, 0);
}

static bool start_listening(struct tunnel *tunnel, const char **address)
{
	tunnel->listening = scope_create(tunnel->scope);
	int fd = tunnel->listener = hatch_open(tunnel->listening, address);
	if (fd < 0)
		return false;
	loop_watch_set(loop_watch_create(tunnel->listening, fd, on_caller, tunnel), LOOP_READABLE);
	return true;
}

/* A duplicate, since libcurl may close its own descriptor before our watch is gone. */
static bool watch_far(struct tunnel *tunnel)
{
	curl_socket_t fd = CURL_SOCKET_BAD;
	libcurl.easy_getinfo(tunnel->handle, CURLINFO_ACTIVESOCKET, &fd);
	tunnel->far = loop_watch_create(tunnel->scope, descriptor_duplicate(tunnel->scope, fd),
	                                pump, tunnel);
	return tunnel->far != NULL;
}

static void on_connected(void *context, const struct error *error)
{
	struct tunnel *tunnel = context;
	if (error) {
		tunnel->done(tunnel->context, error, NULL);
		return;
	}
	/* Until it is first used, libcurl takes the connection for idle, and may close it. */
	read_far(tunnel);

	const char *address = NULL;
	if (!watch_far(tunnel) || !start_listening(tunnel, &address)) {
		struct error failure;
		error_set(&failure, ERROR_SYSTEM, "cannot open a socket: %s", strerror(errno));
		tunnel->done(tunnel->context, &failure, NULL);
		return;
	}
	tunnel->done(tunnel->context, NULL, address);
}

static void release(void *context)
{
	struct tunnel *tunnel = context;
	buffer_finish(&tunnel->outgoing);
	buffer_finish(&tunnel->incoming);
}

struct tunnel *tunnel_open(struct scope *scope, const struct route *route, tunnel_callback done,
                           void *context, struct error *error)
{
	struct dial *dial = dial_create(scope, route);
	struct tunnel *tunnel = scope_alloc(scope, sizeof(*tunnel));
	*tunnel = (struct tunnel){
		.scope = scope, .done = done, .context = context, .handle = dial_handle(dial)};
	scope_on_destroy(scope, release, tunnel);
	libcurl.easy_setopt(tunnel->handle, CURLOPT_CONNECT_ONLY, 1L);
	libcurl.easy_setopt(tunnel->handle, CURLOPT_HTTPPROXYTUNNEL, 1L);
	dial_start(dial, on_connected, tunnel);
	return tunnel;
}

uint64_t tunnel_received(const struct tunnel *tunnel)
{
	return tunnel->received;
}
