#include "agent/files/hashing.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/param.h>
#include <unistd.h>

enum {
	SLICE_SIZE = 128 * 1024,
};

struct hashing {
	int fd;
	uint64_t offset, end;
	struct digest *digest;
	struct server_timer *timer;
	hashing_done *done;
	void *context;
};

static void hash_slice(void *context)
{
	struct hashing *hashing = context;
	char bytes[SLICE_SIZE];
	ssize_t count =
		pread(hashing->fd, bytes, MIN(sizeof(bytes), hashing->end - hashing->offset),
	              (off_t)hashing->offset);
	if (count > 0) {
		digest_add(hashing->digest, (struct span){bytes, (size_t)count});
		hashing->offset += (uint64_t)count;
		server_timer_start(hashing->timer, 0);
		return;
	}
	int failure = count < 0 ? errno : 0;
	char checksum[CHECKSUM_SIZE];
	digest_read(hashing->digest, checksum);
	hashing->done(hashing->context, failure, checksum);
}

struct hashing *hashing_start(struct server *server, int fd, uint64_t offset, uint64_t end,
                              struct digest *digest, hashing_done *done, void *context)
{
	struct hashing *hashing = xmalloc(sizeof(*hashing));
	*hashing = (struct hashing){
		.fd = fd,
		.offset = offset,
		.end = MAX(offset, end),
		.digest = digest,
		.timer = server_timer_create(server, hash_slice, hashing),
		.done = done,
		.context = context,
	};
	server_timer_start(hashing->timer, 0);
	return hashing;
}

void hashing_destroy(struct hashing *hashing)
{
	if (!hashing)
		return;
	server_timer_destroy(hashing->timer);
	digest_destroy(hashing->digest);
	free(hashing);
}
