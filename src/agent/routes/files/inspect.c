/* Looking at files without sending their bytes: entries, listings and checksums. */
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#include "agent/files/workspace.h"
#include "agent/routes/files/request.h"
#include "base/paths.h"
#include "tree/file.h"

enum {
	LINES_WRITTEN_AT_ONCE = 256 * 1024
};

static const char listing_type[] = "application/x-ndjson";

static void stat_file(struct file_request *request)
{
	struct stat status;
	if (stat(request->path, &status) != 0) {
		file_request_fail_errno(request, errno, "find");
		return;
	}
	struct entry entry;
	entry_from_status(&entry, NULL, &status);
	entry.name = path_basename(request->given_path);
	if (request->flag && entry.type == ENTRY_FILE &&
	    ((request->fd = open_regular(request->path, O_RDONLY, 0, &status)) < 0 ||
	     !checksum_range(request->fd, request->length, file_request_cancelled, request,
	                     entry.checksum)))
		file_request_fail_errno(request, errno, "read");
	request->json = entry_to_json(&entry);
	entry_finish(&entry);
}

void route_stat(struct route_call *call)
{
	/* Two types, so that a mere look does not wait for a checksum of the same file. */
	static const struct file_request_type looking = {stat_file}, hashing = {stat_file};
	bool hashes = call_query_flag(call, "checksum", false);
	struct file_request *request = file_request_create(call, hashes ? &hashing : &looking);
	request->flag = hashes;
	if (call_query_number(call, "length", &request->length))
		file_request_start(request);
}

void route_home(struct route_call *call)
{
	const char *home = getenv("HOME");
	char *path = workspace_describe(call->agent->workspace, home ? home : "");
	reply_json(call->exchange, json_pack("{so}", "path", json_path(path)));
	free(path);
}

static void add_line(struct file_request *request, json_t *object)
{
	json_append_and_release(&request->output, object);
	buffer_append_byte(&request->output, '\n');
}

static bool open_walk(struct file_request *request, bool nested)
{
	if (!request->walk)
		request->walk = walk_open(request->path, nested, &(struct error){0});
	return request->walk || file_request_fail_errno(request, errno, "list");
}

static void list_some(struct file_request *request)
{
	struct entry entry;
	struct error error;
	enum walk_result result;
	while ((result = walk_next(request->walk, &entry, &error)) == WALK_ENTRY) {
		add_line(request, entry_to_json(&entry));
		entry_finish(&entry);
		request->continues = request->output.length >= LINES_WRITTEN_AT_ONCE;
		if (request->continues)
			return;
	}
	add_line(request, result == WALK_OVER
	                          ? json_pack("{sb}", "end", true)
	                          : json_pack("{so}", "error", json_lossy_string(error.cause)));
}

static void list_folder(struct file_request *request)
{
	if (open_walk(request, false))
		list_some(request);
}

void route_list(struct route_call *call)
{
	static const struct file_request_type type = {list_folder, listing_type};
	file_request_start(file_request_create(call, &type));
}

static void list_tree(struct file_request *request)
{
	if (!open_walk(request, true))
		return;
	if (request->steps == 0 && request->names.count > 0) {
		walk_limit(request->walk, strv_items(&request->names));
		walk_skip_unchanged(request->walk, request->arguments);
	}
	list_some(request);
}

void route_tree(struct route_call *call)
{
	static const struct file_request_type type = {list_tree, listing_type};
	if (json_object_get(call->body, "names"))
		file_request_start_on_names(call, &type);
	else
		file_request_start(file_request_create(call, &type));
}

static void list_checksums(struct file_request *request)
{
	struct error error;
	struct root *root = root_open(request->path, false, &error);
	if (!root)
		file_request_fail_with(request, &error, 0);
	for (size_t i = 0; root && i < request->names.count; i++) {
		struct entry entry;
		int fd = root_open_file(root, request->names.items[i], &entry);
		if (fd < 0)
			continue;
		if (checksum_range(fd, UINT64_MAX, file_request_cancelled, request, entry.checksum))
			add_line(request, entry_to_json(&entry));
		entry_finish(&entry);
		close(fd);
	}
	add_line(request, json_pack("{sb}", "end", true));
	root_close(root);
}

void route_checksums(struct route_call *call)
{
	static const struct file_request_type type = {list_checksums, listing_type};
	file_request_start_on_names(call, &type);
}
