/* What a folder or a tree holds, and the checksums of some of its files. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "agent/files/hashing.h"
#include "agent/trees/chore.h"
#include "agent/trees/routes.h"
#include "tree/walk.h"

enum {
	LINES_WRITTEN_AT_ONCE = 64 * 1024
};

static const char listing_type[] = "application/x-ndjson";

static void add_line(struct buffer *lines, json_t *object)
{
	json_append_and_release(lines, object);
	buffer_append_byte(lines, '\n');
}

static bool list_next(struct chore *chore)
{
	if (!chore->state)
		return false;
	struct entry entry;
	struct error error;
	enum walk_result result = walk_next(chore->state, &entry, &error);
	if (result == WALK_ENTRY) {
		add_line(&chore->bytes, entry_to_json(&entry));
		entry_finish(&entry);
		if (chore->bytes.length < LINES_WRITTEN_AT_ONCE)
			return true;
	} else {
		add_line(&chore->bytes, result == WALK_OVER
		                                ? json_pack("{sb}", "end", true)
		                                : json_pack("{ss}", "error", error.cause));
		walk_close(chore->state);
		chore->state = NULL;
	}
	exchange_write(chore->exchange, buffer_span(&chore->bytes));
	buffer_truncate(&chore->bytes, 0);
	if (result != WALK_ENTRY)
		exchange_end(chore->exchange);
	return false;
}

static void close_walk(struct chore *chore)
{
	walk_close(chore->state);
}

static void start_listing(struct call *call, bool nested)
{
	static const struct chore_type type = {list_next, close_walk};
	struct chore *chore = chore_start(call, &type);
	struct error error;
	chore->state = walk_open(call->path, nested, &error);
	if (chore->state)
		exchange_begin(call->exchange, 200, listing_type, EXCHANGE_UNKNOWN_LENGTH);
	else
		reply_errno(call->exchange, errno, "list", call->given_path);
}

void route_list(struct call *call)
{
	start_listing(call, false);
}

void route_tree(struct call *call)
{
	start_listing(call, true);
}

struct hashed_file {
	struct entry entry;
	int fd;
	struct hashing *hashing;
};

static void close_file(struct chore *chore)
{
	struct hashed_file *file = chore->state;
	if (!file)
		return;
	hashing_destroy(file->hashing);
	close(file->fd);
	entry_finish(&file->entry);
	free(file);
	chore->state = NULL;
}

static void on_hashed(void *context, int failure, const char *checksum)
{
	struct chore *chore = context;
	struct hashed_file *file = chore->state;
	if (!failure) {
		memcpy(file->entry.checksum, checksum, CHECKSUM_SIZE);
		add_line(&chore->bytes, entry_to_json(&file->entry));
	}
	close_file(chore);
	chore_resume(chore);
}

static bool hash_next(struct chore *chore)
{
	if (chore->next == chore->names.count) {
		add_line(&chore->bytes, json_pack("{sb}", "end", true));
		return chore_reply_bytes(chore, listing_type);
	}
	struct entry entry;
	int fd = root_open_file(chore->root, chore->names.items[chore->next++], &entry);
	if (fd < 0)
		return true;
	struct hashed_file *file = xmalloc(sizeof(*file));
	chore->state = file;
	*file = (struct hashed_file){entry, fd};
	file->hashing = hashing_start(exchange_server(chore->exchange), fd, 0, entry.size,
	                              digest_create(), on_hashed, chore);
	return false;
}

void route_checksums(struct call *call)
{
	static const struct chore_type type = {hash_next, close_file};
	chore_start_on_names(call, &type);
}
