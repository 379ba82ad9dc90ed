#include "gateway/relay.h"

#include <errno.h>
#include <fcntl.h>
#include <openssl/err.h>
#include <openssl/ssl.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>

enum {
	PIECE_SIZE = 64 * 1024,
	/* How long one side may be silent after the other has ended. */
	HALF_CLOSED_MS = 10 * 60 * 1000,
	LINGER_MS = 1000,
	/* What `transfer` gives in place of a count. */
	MUST_WAIT = -1,
	WAS_CUT = -2,
};

struct relay_direction {
	struct relay_side from, to;
	short *from_events, *to_events; /* what to wait for */
	struct request_rewriter *rewriter;
	struct buffer pending;
	bool ended;
};

/* One read or write. If it must wait, `*events` gains what for. */
static ssize_t transfer(struct relay_side side, bool writes, char *bytes, size_t size,
                        short *events)
{
	if (!side.tls) {
		ssize_t count = writes ? send(side.fd, bytes, size, MSG_NOSIGNAL)
		                       : recv(side.fd, bytes, size, 0);
		if (count >= 0 || errno != EAGAIN)
			return count >= 0 ? count : WAS_CUT;
		*events |= writes ? POLLOUT : POLLIN;
		return MUST_WAIT;
	}
	int count = writes ? SSL_write(side.tls, bytes, (int)size)
	                   : SSL_read(side.tls, bytes, (int)size);
	if (count > 0)
		return count;
	int reason = SSL_get_error(side.tls, count);
	ERR_clear_error();
	if (reason != SSL_ERROR_WANT_READ && reason != SSL_ERROR_WANT_WRITE)
		return reason == SSL_ERROR_ZERO_RETURN && !writes ? 0 : WAS_CUT;
	*events |= reason == SSL_ERROR_WANT_READ ? POLLIN : POLLOUT;
	return MUST_WAIT;
}

static void end_writing(struct relay_side side)
{
	if (side.tls)
		SSL_shutdown(side.tls);
	ERR_clear_error();
	shutdown(side.fd, SHUT_WR);
}

/* A side that takes no more may still have an answer to give, so that alone is no failure. */
static bool write_pending(struct relay_direction *direction)
{
	struct buffer *pending = &direction->pending;
	ssize_t count =
		transfer(direction->to, true, pending->data, pending->length, direction->to_events);
	if (count > 0)
		buffer_consume(pending, (size_t)count);
	direction->ended = count == WAS_CUT;
	return count != MUST_WAIT;
}

/* One read or write. `*moved` is set unless it has to wait. */
static bool step(struct relay_direction *direction, char piece[PIECE_SIZE], bool *moved,
                 struct error *error)
{
	if (direction->ended)
		return true;
	if (direction->pending.length > 0) {
		*moved |= write_pending(direction);
		return true;
	}
	ssize_t count = transfer(direction->from, false, piece, PIECE_SIZE, direction->from_events);
	if (count == WAS_CUT)
		return error_set(error, ERROR_NETWORK, "the connection was cut");
	*moved |= count != MUST_WAIT;
	direction->ended = count == 0;
	if (count == 0)
		end_writing(direction->to);
	else if (count > 0 && direction->rewriter)
		return request_rewriter_feed(direction->rewriter,
		                             (struct span){piece, (size_t)count},
		                             &direction->pending, error);
	else if (count > 0)
		buffer_append(&direction->pending, piece, (size_t)count);
	return true;
}

bool relay_run(struct relay_side inside, struct relay_side outside,
               struct request_rewriter *rewriter, const atomic_bool *revoked, struct error *error)
{
	struct pollfd waits[2] = {0};
	struct relay_direction up = {inside, outside, &waits[0].events, &waits[1].events, rewriter};
	struct relay_direction down = {outside, inside, &waits[1].events, &waits[0].events};
	char *piece = xmalloc(PIECE_SIZE);
	fcntl(inside.fd, F_SETFL, O_NONBLOCK);
	fcntl(outside.fd, F_SETFL, O_NONBLOCK);
	bool sound = true;
	while (sound && !(up.ended && down.ended)) {
		bool moved = false;
		waits[0].events = waits[1].events = 0;
		sound = (!*revoked || error_set(error, ERROR_NETWORK, "it is no longer allowed")) &&
		        step(&up, piece, &moved, error) && step(&down, piece, &moved, error);
		if (moved || !sound)
			continue;
		/* A socket that has hung up would end every wait, whatever was asked of it. */
		waits[0].fd = waits[0].events ? inside.fd : -1;
		waits[1].fd = waits[1].events ? outside.fd : -1;
		if (poll(waits, 2, up.ended || down.ended ? HALF_CLOSED_MS : -1) == 0)
			break;
	}
	buffer_finish(&up.pending);
	buffer_finish(&down.pending);
	free(piece);
	return sound;
}

void relay_answer(struct relay_side inside, const struct error *error)
{
	char *reply = xasprintf("HTTP/1.1 %s\r\nContent-Type: text/plain\r\nContent-Length: %zu\r\n"
	                        "Connection: close\r\n\r\ndunemux: %s\n",
	                        error->kind == ERROR_DENIED ? "403 Forbidden" : "502 Bad Gateway",
	                        strlen("dunemux: \n") + strlen(error->cause), error->cause);
	struct pollfd wait = {inside.fd, POLLIN};
	short unused = 0;
	/* Node takes a reply that comes before its request for a fault of the connection. */
	if (error->kind != ERROR_DENIED)
		poll(&wait, 1, LINGER_MS);
	transfer(inside, true, reply, strlen(reply), &unused);
	free(reply);
	end_writing(inside);
	/* Closing with a request unread would reset the connection, and lose the reply. */
	while (poll(&wait, 1, LINGER_MS) > 0 &&
	       recv(inside.fd, NULL, PIECE_SIZE, MSG_TRUNC | MSG_DONTWAIT) > 0)
		;
}
