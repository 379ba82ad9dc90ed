#include "net/transport/curl_pipe.h"

#include <errno.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/buffer.h"
#include "loop/descriptor.h"
#include "loop/loop.h"
#include "net/transport/dial.h"
#include "net/transport/self_socket.h"

enum {
	PIECE_SIZE = 64 * 1024
};

/* Each direction holds one piece, and reads no more until that is passed on. */
struct curl_pipe {
	struct scope *scope;
	curl_pipe_callback done;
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

static bool read_near(struct curl_pipe *pipe)
{
	if (pipe->near_ended || pipe->outgoing.length > 0)
		return false;
	char piece[PIECE_SIZE];
	ssize_t count = read(pipe->near_fd, piece, sizeof(piece));
	if (count > 0)
		buffer_append(&pipe->outgoing, piece, (size_t)count);
	else if (count == 0 || errno != EAGAIN)
		pipe->near_ended = true;
	return count > 0;
}

static bool write_far(struct curl_pipe *pipe)
{
	struct buffer *outgoing = &pipe->outgoing;
	if (outgoing->length == 0)
		return false;
	size_t count = 0;
	if (!pipe->far_deaf) {
		CURLcode result =
			libcurl.easy_send(pipe->handle, outgoing->data, outgoing->length, &count);
		if (result == CURLE_AGAIN)
			return false;
		pipe->far_deaf = result != CURLE_OK;
	}
	buffer_consume(outgoing, pipe->far_deaf ? outgoing->length : count);
	return true;
}

static bool read_far(struct curl_pipe *pipe)
{
	if (pipe->far_ended || pipe->incoming.length > 0)
		return false;
	char piece[PIECE_SIZE];
	size_t count = 0;
	if (libcurl.easy_recv(pipe->handle, piece, sizeof(piece), &count) == CURLE_AGAIN)
		return false;
	buffer_append(&pipe->incoming, piece, count);
	pipe->received += count;
	pipe->far_ended = count == 0;
	return count > 0;
}

static bool write_near(struct curl_pipe *pipe)
{
	if (pipe->incoming.length == 0)
		return false;
	ssize_t count = write(pipe->near_fd, pipe->incoming.data, pipe->incoming.length);
	if (count >= 0)
		buffer_consume(&pipe->incoming, (size_t)count);
	else if (errno != EAGAIN)
		pipe->near_ended = true;
	return count > 0;
}

static unsigned events_of(bool readable, bool writable)
{
	return (readable ? LOOP_READABLE : 0) | (writable ? LOOP_WRITABLE : 0);
}

/* TLS may hold bytes that the socket no longer shows, so this goes on until something blocks. */
static void pump(void *context, unsigned events)
{
	struct curl_pipe *pipe = context;
	while (write_far(pipe) || read_near(pipe))
		continue;
	while (write_near(pipe) || read_far(pipe))
		continue;
	if (pipe->far_ended)
		shutdown(pipe->near_fd, SHUT_WR);

	bool open = !pipe->near_ended;
	bool sending = pipe->outgoing.length > 0, receiving = pipe->incoming.length > 0;
	loop_watch_set(pipe->near, events_of(open && !sending, open && receiving));
	loop_watch_set(pipe->far, events_of(open && !receiving && !pipe->far_ended, sending));
}

/* A close frame is often written just before the end. */
static void send_last_words(void *context)
{
	while (write_far(context) || read_near(context))
		continue;
}

static void on_caller(void *context, unsigned events)
{
	struct curl_pipe *pipe = context;
	int fd = self_socket_accept(pipe->listener);
	if (fd < 0)
		return;
	scope_destroy(pipe->listening);
	pipe->near_fd = descriptor_own(pipe->scope, fd);
	pipe->near = loop_watch_create(pipe->scope, fd, pump, pipe);
	scope_on_destroy(pipe->scope, send_last_words, pipe);
	pump(pipe, 0);
}

static bool start_listening(struct curl_pipe *pipe, const char **address)
{
	pipe->listening = scope_create(pipe->scope);
	int fd = pipe->listener = self_socket_open(pipe->listening, address);
	if (fd < 0)
		return false;
	loop_watch_set(loop_watch_create(pipe->listening, fd, on_caller, pipe), LOOP_READABLE);
	return true;
}

/* A duplicate, since libcurl may close its own descriptor before our watch is gone. */
static bool watch_far(struct curl_pipe *pipe)
{
	curl_socket_t fd = CURL_SOCKET_BAD;
	libcurl.easy_getinfo(pipe->handle, CURLINFO_ACTIVESOCKET, &fd);
	pipe->far =
		loop_watch_create(pipe->scope, descriptor_duplicate(pipe->scope, fd), pump, pipe);
	return pipe->far != NULL;
}

static void on_connected(void *context, const struct error *error)
{
	struct curl_pipe *pipe = context;
	if (error) {
		pipe->done(pipe->context, error, NULL);
		return;
	}
	/* Until it is first used, libcurl takes the connection for idle, and may close it. */
	read_far(pipe);

	const char *address = NULL;
	if (!watch_far(pipe) || !start_listening(pipe, &address)) {
		struct error failure;
		error_set(&failure, ERROR_SYSTEM, "cannot open a socket: %s", strerror(errno));
		pipe->done(pipe->context, &failure, NULL);
		return;
	}
	pipe->done(pipe->context, NULL, address);
}

static void release(void *context)
{
	struct curl_pipe *pipe = context;
	buffer_finish(&pipe->outgoing);
	buffer_finish(&pipe->incoming);
}

struct curl_pipe *curl_pipe_open(struct scope *scope, const struct destination *destination,
                                 curl_pipe_callback done, void *context)
{
	struct dial *dial = dial_create(scope, destination);
	struct curl_pipe *pipe = scope_alloc(scope, sizeof(*pipe));
	*pipe = (struct curl_pipe){
		.scope = scope, .done = done, .context = context, .handle = dial_handle(dial)};
	scope_on_destroy(scope, release, pipe);
	libcurl.easy_setopt(pipe->handle, CURLOPT_CONNECT_ONLY, 1L);
	libcurl.easy_setopt(pipe->handle, CURLOPT_HTTPPROXYTUNNEL, 1L);
	dial_start(dial, on_connected, pipe);
	return pipe;
}

uint64_t curl_pipe_received(const struct curl_pipe *pipe)
{
	return pipe->received;
}
