/* A file's bytes, to the client. */
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/param.h>
#include <unistd.h>

#include "agent/files/opening.h"
#include "agent/routes/routes.h"

enum {
	PIECE_SIZE = 128 * 1024,
};

struct download {
	struct exchange *exchange;
	struct agent *agent;
	int fd;
	uint64_t offset, end;
};

static void send_piece(void *context)
{
	struct download *download = context;
	char bytes[PIECE_SIZE];
	size_t wanted = MIN(sizeof(bytes), download->end - download->offset);
	ssize_t count = pread(download->fd, bytes, wanted, (off_t)download->offset);
	if (count <= 0 && wanted > 0) {
		exchange_abort(download->exchange);
		return;
	}
	size_t length = (size_t)MAX(count, 0);
	exchange_write(download->exchange, (struct span){bytes, length});
	download->offset += length;
	download->agent->traffic += length;
	if (download->offset == download->end)
		exchange_end(download->exchange);
}

static void download_free(void *context)
{
	struct download *download = context;
	close(download->fd);
	free(download);
}

static void send_range(const struct call *call, uint64_t offset, uint64_t length)
{
	static const struct exchange_callbacks callbacks = {.drained = send_piece,
	                                                    .released = download_free};
	struct stat status;
	int fd = open_regular(call->path, O_RDONLY, 0, &status);
	if (fd < 0) {
		reply_errno(call->exchange, errno, "read", call->given_path);
		return;
	}
	offset = MIN(offset, (uint64_t)status.st_size);
	length = MIN(length, (uint64_t)status.st_size - offset);
	struct download *download = xmalloc(sizeof(*download));
	*download = (struct download){call->exchange, call->agent, fd, offset, offset + length};
	exchange_hold(call->exchange, &callbacks, download);
	exchange_begin(call->exchange, 200, "application/octet-stream", length);
	send_piece(download);
}

void route_get_file(struct call *call)
{
	send_range(call, 0, UINT64_MAX);
}

void route_get_data(struct call *call)
{
	uint64_t offset = 0, length = UINT64_MAX;
	if (call_query_number(call, "offset", &offset) &&
	    call_query_number(call, "length", &length))
		send_range(call, offset, length);
}
