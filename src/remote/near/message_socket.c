#include "remote/near/message_socket.h"

#include <sodium.h>
#include <string.h>
#include <unistd.h>

#include "loop/fd_io.h"

enum {
	MESSAGE_LIMIT = 128 * 1024
};

struct message_socket {
	struct scope *scope;
	struct fd_writer *writer;
	struct buffer incoming;
	message_handler *handler;
	void *context;
};

static void on_closed(void *context, const struct error *error)
{
	const struct message_socket *socket = context;
	socket->handler(socket->context, NULL);
}

/* Lines are wiped, since one may hold a password. */
static void on_data(void *context, struct span bytes)
{
	struct message_socket *socket = context;
	struct buffer *incoming = &socket->incoming;
	buffer_append_span(incoming, bytes);
	for (const char *end; (end = memchr(incoming->data, '\n', incoming->length));) {
		size_t length = (size_t)(end - incoming->data) + 1;
		json_t *message = json_parse((struct span){incoming->data, length});
		sodium_memzero(incoming->data, length);
		buffer_consume(incoming, length);
		struct scope_guard guard;
		scope_guard_begin(&guard, socket->scope);
		socket->handler(socket->context, message);
		json_decref(message);
		if (!scope_guard_end(&guard))
			return;
	}
	if (incoming->length > MESSAGE_LIMIT)
		on_closed(socket, NULL);
}

static void release(void *context)
{
	buffer_finish(&((struct message_socket *)context)->incoming);
}

struct message_socket *message_socket_create(struct scope *scope, int fd, message_handler *handler,
                                             void *context)
{
	struct message_socket *socket = scope_alloc(scope, sizeof(*socket));
	*socket = (struct message_socket){.scope = scope, .handler = handler, .context = context};
	scope_on_destroy(scope, release, socket);
	fd_reader_create(scope, fd, &(struct fd_reader_callbacks){on_data, on_closed}, socket);
	/* If writing fails, the reader reports that, after any last message. */
	socket->writer = fd_writer_create(scope, fd, &(struct fd_writer_callbacks){0}, socket);
	close(fd);
	return socket;
}

void message_socket_send(struct message_socket *socket, json_t *message)
{
	struct buffer line = {0};
	json_append_and_release(&line, message);
	buffer_append_byte(&line, '\n');
	fd_writer_write(socket->writer, buffer_span(&line));
	sodium_memzero(line.data, line.length);
	buffer_finish(&line);
}
