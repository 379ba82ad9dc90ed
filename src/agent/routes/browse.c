/* Looking at a file without reading it out. */
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#include "agent/files/hashing.h"
#include "agent/files/opening.h"
#include "agent/routes/routes.h"
#include "base/paths.h"
#include "proto/entry.h"

struct inspection {
	struct exchange *exchange;
	struct entry entry;
	int fd;
	struct hashing *hashing;
};

static void inspection_free(void *context)
{
	struct inspection *inspection = context;
	hashing_destroy(inspection->hashing);
	if (inspection->fd >= 0)
		close(inspection->fd);
	entry_finish(&inspection->entry);
	free(inspection);
}

static void on_hashed(void *context, int failure, const char *checksum)
{
	struct inspection *inspection = context;
	memcpy(inspection->entry.checksum, checksum, CHECKSUM_SIZE);
	if (failure)
		reply_errno(inspection->exchange, failure, "read", inspection->entry.name);
	else
		reply_json(inspection->exchange, entry_to_json(&inspection->entry));
}

void route_stat(struct call *call)
{
	static const struct exchange_callbacks callbacks = {.released = inspection_free};
	uint64_t length = UINT64_MAX;
	struct stat status;
	if (!call_query_number(call, "length", &length))
		return;
	if (stat(call->path, &status) != 0) {
		reply_errno(call->exchange, errno, "find", call->given_path);
		return;
	}
	bool hashes = call_query_flag(call, "checksum", false) && S_ISREG(status.st_mode);
	int fd = hashes ? open_regular(call->path, O_RDONLY, 0, &status) : -1;
	if (hashes && fd < 0) {
		reply_errno(call->exchange, errno, "read", call->given_path);
		return;
	}

	struct inspection *inspection = xmalloc(sizeof(*inspection));
	*inspection = (struct inspection){.exchange = call->exchange, .fd = fd};
	exchange_hold(call->exchange, &callbacks, inspection);
	char *name = path_basename(call->given_path);
	entry_from_status(&inspection->entry, name, &status);
	free(name);
	if (hashes)
		inspection->hashing = hashing_start(call->agent->server, fd, 0,
		                                    MIN(length, inspection->entry.size),
		                                    digest_create(), on_hashed, inspection);
	else
		reply_json(call->exchange, entry_to_json(&inspection->entry));
}
