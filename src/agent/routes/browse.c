/* Looking at files without reading them out. */
#include <dirent.h>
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

enum {
	ENTRIES_PER_SLICE = 200,
};

struct inspection {
	struct exchange *exchange;
	struct entry entry;
	int fd;
	struct hashing *hashing;
};

struct listing {
	struct exchange *exchange;
	DIR *folder;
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

static void add_line(struct buffer *lines, json_t *object)
{
	json_append_and_release(lines, object);
	buffer_append_byte(lines, '\n');
}

static void add_entry(struct buffer *lines, int folder, const char *name)
{
	/* In a folder that can be read but not entered, a name is all there is to tell. */
	struct stat status = {0};
	if (fstatat(folder, name, &status, AT_SYMLINK_NOFOLLOW) != 0 && errno == ENOENT)
		return;
	struct entry entry;
	entry_from_status(&entry, name, &status);
	if (entry.type == ENTRY_LINK) {
		entry.target = read_link_at(folder, name);
		if (fstatat(folder, name, &status, 0) == 0)
			entry.target_type = entry_type_of(status.st_mode);
	}
	add_line(lines, entry_to_json(&entry));
	entry_finish(&entry);
}

static void list_slice(void *context)
{
	struct listing *listing = context;
	struct buffer lines = {0};
	const struct dirent *found = NULL;
	/* An empty slice would never be followed by another. */
	for (int count = 0; count < ENTRIES_PER_SLICE || lines.length == 0; count++) {
		errno = 0;
		found = readdir(listing->folder);
		if (!found)
			break;
		if (strcmp(found->d_name, ".") != 0 && strcmp(found->d_name, "..") != 0)
			add_entry(&lines, dirfd(listing->folder), found->d_name);
	}
	/* After a failure the last line is missing, which tells the client. */
	if (!found && errno == 0)
		add_line(&lines, json_pack("{sb}", "end", true));
	exchange_write(listing->exchange, buffer_span(&lines));
	if (!found)
		exchange_end(listing->exchange);
	buffer_finish(&lines);
}

static void listing_free(void *context)
{
	struct listing *listing = context;
	closedir(listing->folder);
	free(listing);
}

void route_list(struct call *call)
{
	static const struct exchange_callbacks callbacks = {.drained = list_slice,
	                                                    .released = listing_free};
	DIR *folder = opendir(call->path);
	if (!folder) {
		reply_errno(call->exchange, errno, "list", call->given_path);
		return;
	}
	struct listing *listing = xmalloc(sizeof(*listing));
	*listing = (struct listing){call->exchange, folder};
	exchange_hold(call->exchange, &callbacks, listing);
	exchange_begin(call->exchange, 200, "application/x-ndjson", EXCHANGE_UNKNOWN_LENGTH);
}
