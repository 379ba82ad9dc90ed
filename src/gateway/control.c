#include "gateway/control.h"

#include <errno.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/files.h"
#include "proto/json.h"

enum {
	MESSAGE_LIMIT = 4 * 1024 * 1024,
	PIECE_SIZE = 64 * 1024,
	TIMEOUT_S = 10,
};

static void wipe(struct buffer *text)
{
	if (text->data)
		explicit_bzero(text->data, text->length);
	buffer_finish(text);
}

json_t *control_read(int fd)
{
	struct buffer text = {0};
	ssize_t count = -1;
	while (text.length < MESSAGE_LIMIT &&
	       (count = TEMP_FAILURE_RETRY(
			read(fd, buffer_reserve(&text, PIECE_SIZE), PIECE_SIZE))) > 0)
		buffer_commit(&text, (size_t)count);
	json_t *message = count == 0 ? json_parse(buffer_span(&text)) : NULL;
	wipe(&text);
	return message;
}

bool control_write(int fd, json_t *message)
{
	struct buffer text = {0};
	json_append_and_release(&text, message);
	bool written = write_all(fd, buffer_span(&text));
	shutdown(fd, SHUT_WR);
	wipe(&text);
	return written;
}

void control_limit_time(int fd)
{
	struct timeval limit = {TIMEOUT_S};
	setsockopt(fd, SOL_SOCKET, SO_RCVTIMEO, &limit, sizeof(limit));
	setsockopt(fd, SOL_SOCKET, SO_SNDTIMEO, &limit, sizeof(limit));
}
