#include <inttypes.h>
#include <stdlib.h>

#include "backend/drivers/agent/driver.h"
#include "backend/wire/api_error.h"
#include "backend/wire/request.h"
#include "proto/lines.h"
#include "tree/manifest.h"

enum {
	ENTRY_LINE_MAX_LENGTH = 64 * 1024
};

/* The agent's own errors have a code. This one is from an agent that an older release started. */
static bool lacks_route(const struct reply *reply)
{
	return reply->status == 404 && !reply->code;
}

static void return_entry(struct call *call, const struct reply *reply)
{
	struct entry entry;
	if (!entry_from_json(reply->json, &entry)) {
		call_fail_bad_reply(call, "a file's description");
		return;
	}
	call_return_file(call, &entry);
	entry_finish(&entry);
}

static void on_stat(struct call *call, const struct reply *reply)
{
	if (!reply->error)
		return_entry(call, reply);
	else if (reply->error->kind == ERROR_NOT_FOUND)
		call_return_file(call, &(struct entry){.type = ENTRY_MISSING});
	else
		call_end(call, reply->error);
}

static void stat_file(struct call *call, const char *path)
{
	request_send(call, &(struct request){.route = "/fs/stat", .file = path, .may_fail = true},
	             on_stat);
}

struct listing_reader {
	struct line_reader lines;
	struct manifest entries;
	bool nested;
	bool ended;
};

static void release_listing(void *context)
{
	struct listing_reader *listing = context;
	line_reader_finish(&listing->lines);
	manifest_finish(&listing->entries);
}

static bool take_line(struct listing_reader *listing, struct span line, struct error *error)
{
	json_t *object = json_parse(line);
	const char *failure = json_get_string(object, "error");
	struct entry entry;
	bool taken = true;
	if (json_get_flag(object, "end"))
		listing->ended = true;
	else if (failure)
		taken = error_set(error, ERROR_REMOTE, "%s", failure);
	else if (entry_from_json(object, &entry))
		taken = manifest_take(&listing->entries, &entry, error);
	else
		taken = error_set(error, ERROR_PROTOCOL,
		                  "the sandbox sent a listing that makes no sense");
	json_decref(object);
	return taken;
}

static void on_listing_data(struct call *call, struct span bytes)
{
	struct listing_reader *listing = call->state;
	struct span line;
	struct error error;
	enum stream_result result;
	while ((result = line_reader_next(&listing->lines, &bytes, ENTRY_LINE_MAX_LENGTH, &line)) ==
	       STREAM_ITEM) {
		if (!take_line(listing, line, &error)) {
			call_end(call, &error);
			return;
		}
	}
	if (result == STREAM_TOO_LONG)
		call_fail_bad_reply(call, "a listing");
}

static void on_listed(struct call *call, const struct reply *reply)
{
	struct listing_reader *listing = call->state;
	if (lacks_route(reply))
		call_fail(call, ERROR_UNSUPPORTED, "the sandbox cannot give such a listing");
	else if (reply->error)
		call_end(call, reply->error);
	else if (listing->ended)
		call_return_listing(call, &listing->entries, listing->nested);
	else
		call_fail(call, ERROR_NETWORK, "the listing broke off");
}

static void request_listing(struct call *call, struct request *request, bool nested)
{
	struct listing_reader *listing = scope_alloc(call->scope, sizeof(*listing));
	scope_on_destroy(call->scope, release_listing, listing);
	listing->nested = nested;
	call->state = listing;
	request->data = on_listing_data;
	request->may_fail = true;
	request_send(call, request, on_listed);
}

static void list(struct call *call, const char *path)
{
	request_listing(call, &(struct request){.route = "/fs/list", .file = path}, false);
}

static void on_home(struct call *call, const struct reply *reply)
{
	char *path = json_path_value(json_object_get(reply->json, "path"));
	if (lacks_route(reply))
		call_fail_advising(
			call, ERROR_NOT_FOUND,
			"restart it, or give a path from /workspace or from /",
			"the sandbox runs an older agent, which does not say where its home folder is");
	else if (reply->error)
		call_end(call, reply->error);
	else
		call_return_home(call, path);
	free(path);
}

static void find_home(struct call *call)
{
	request_send(call, &(struct request){.route = "/fs/home", .may_fail = true}, on_home);
}

static void make_directory(struct call *call, const char *path)
{
	request_send(call, &(struct request){.method = "POST", .route = "/fs/mkdir", .file = path},
	             reply_ends_call);
}

static void rename_file(struct call *call, const char *path, const char *new_path)
{
	struct request request = {
		.method = "POST",
		.route = "/fs/rename",
		.file = path,
		.json = json_pack("{so}", "to", json_path(new_path)),
	};
	request_send(call, &request, reply_ends_call);
}

static void remove_file(struct call *call, const char *path)
{
	struct request request = {
		.method = "POST", .route = "/fs/remove", .file = path, .may_be_silent = true};
	request_send(call, &request, reply_ends_call);
}

static struct request upload_request(struct call *call, const struct upload *upload,
                                     const char *method, const char *route)
{
	return (struct request){
		.method = method,
		.route = route_format(call, "%s?upload=%s", route, upload->token),
		.file = upload->path,
	};
}

static bool found_nothing(const struct reply *reply)
{
	return reply->error && reply->error->kind == ERROR_NOT_FOUND;
}

static void on_measured(struct call *call, const struct reply *reply)
{
	struct entry part = {
		.size = (uint64_t)json_get_integer(reply->json, "size", 0, INT64_MAX, 0)};
	if (reply->error && !found_nothing(reply) && !lacks_route(reply))
		call_end(call, reply->error);
	else
		call_return_file(call, &part);
}

static void measure_upload(struct call *call, const struct upload *upload)
{
	struct request request = upload_request(call, upload, "POST", "/fs/part");
	request.may_fail = true;
	request_send(call, &request, on_measured);
}

static void fail_as_taken_over(struct call *call)
{
	call_fail(call, ERROR_CORRUPT, "its temporary file was removed, or taken by another copy");
}

static void on_piece_sent(struct call *call, const struct reply *reply)
{
	if (reply->error && reply->error->kind == ERROR_CONFLICT)
		fail_as_taken_over(call);
	else
		call_end(call, reply->error);
}

static void upload_piece(struct call *call, const struct upload *upload, struct upload_piece piece)
{
	struct request request = upload_request(call, upload, "PUT", "/fs/part");
	request.route = route_format(call, "%s&offset=%" PRIu64, request.route, piece.offset);
	request.bytes = piece.bytes;
	request.progress = call_report_progress;
	request.may_fail = true;
	request_send(call, &request, on_piece_sent);
}

static void on_committed(struct call *call, const struct reply *reply)
{
	if (found_nothing(reply))
		fail_as_taken_over(call);
	else
		call_end(call, reply->error);
}

static void commit_upload(struct call *call, const struct upload *upload, const struct entry *whole)
{
	struct request request = upload_request(call, upload, "POST", "/fs/commit");
	request.route = route_format(call, "%s&sync=%d", request.route, upload->durable);
	request.may_be_silent = request.may_fail = true;
	request.json = json_pack("{sI ss si sI ss*}", "size", (json_int_t)whole->size, "sha256",
	                         whole->checksum, "mode", (int)whole->mode, "mtime",
	                         (json_int_t)whole->modified_ms, "replaces", upload->replaces);
	request_send(call, &request, on_committed);
}

static void on_discarded(struct call *call, const struct reply *reply)
{
	call_end(call, found_nothing(reply) ? NULL : reply->error);
}

static void discard_upload(struct call *call, const struct upload *upload)
{
	struct request request = upload_request(call, upload, "DELETE", "/fs/part");
	request.may_fail = true;
	request_send(call, &request, on_discarded);
}

static void apply_pause(struct file_reading *reading)
{
	request_pause(reading->source, reading->paused);
}

static void read_file(struct call *call, struct file_reading *reading)
{
	struct request request = {
		.route = route_format(call, "/fs/data?offset=%" PRIu64 "&length=%" PRIu64,
	                              reading->range.offset, reading->range.length),
		.file = reading->range.path,
		.data = call_deliver_data,
	};
	reading->source = request_send(call, &request, reply_ends_call);
	reading->apply_pause = apply_pause;
	apply_pause(reading);
}

static void checksum_file(struct call *call, const char *path, uint64_t length)
{
	struct request request = {
		.route = route_format(call, "/fs/stat?checksum=1&length=%" PRIu64, length),
		.file = path,
		.may_be_silent = true,
	};
	request_send(call, &request, return_entry);
}

static struct request selection_request(const struct selection *files, const char *route)
{
	json_t *names = json_array();
	for (const char *const *name = files->names; *name; name++)
		json_array_append_new(names, json_path(*name));
	return (struct request){.method = "POST",
	                        .route = route,
	                        .file = files->path,
	                        .json = json_pack("{so}", "names", names)};
}

static void list_tree(struct call *call, const struct selection *folders)
{
	struct request request =
		*folders->names ? selection_request(folders, "/fs/tree")
				: (struct request){.route = "/fs/tree", .file = folders->path};
	json_t *digests = json_array();
	for (size_t i = 0; folders->digests && folders->names[i]; i++)
		json_array_append_new(digests, json_integer((json_int_t)folders->digests[i]));
	json_object_set_new(request.json, "digests", digests);
	request_listing(call, &request, true);
}

static void checksum_files(struct call *call, const struct selection *files)
{
	struct request request = selection_request(files, "/fs/checksums");
	request.may_be_silent = true;
	request_listing(call, &request, true);
}

static void pack(struct call *call, const struct selection *files)
{
	struct request request = selection_request(files, "/fs/pack");
	request.data = call_deliver_data;
	request_send(call, &request, reply_ends_call);
}

static void unpack(struct call *call, const char *path, struct span bundle)
{
	struct request request = {
		.method = "POST",
		.route = "/fs/unpack",
		.file = path,
		.bytes = bundle,
		.progress = call_report_progress,
	};
	request_send(call, &request, reply_ends_call);
}

static void on_replaced(struct call *call, const struct reply *reply)
{
	if (lacks_route(reply))
		call_fail_advising(
			call, ERROR_UNSUPPORTED,
			"update its dunemux-agent or Worker, and restart the sandbox",
			"an older dunemux started the sandbox, and cannot do this safely");
	else
		call_end(call, reply->error);
}

static void replace(struct call *call, const char *path, struct span replacements)
{
	struct request request = {
		.method = "POST",
		.route = "/fs/replace",
		.file = path,
		.bytes = replacements,
		.may_be_silent = true,
		.may_fail = true,
	};
	request_send(call, &request, on_replaced);
}

static void on_synced(struct call *call, const struct reply *reply)
{
	call_end(call, lacks_route(reply) ? NULL : reply->error);
}

static void sync_folder(struct call *call, const char *path)
{
	struct request request = {.method = "POST",
	                          .route = "/fs/sync",
	                          .file = path,
	                          .may_be_silent = true,
	                          .may_fail = true};
	request_send(call, &request, on_synced);
}

const struct file_operations agent_file_operations = {
	.stat = stat_file,
	.list = list,
	.find_home = find_home,
	.make_directory = make_directory,
	.rename = rename_file,
	.remove = remove_file,
	.measure_upload = measure_upload,
	.upload_piece = upload_piece,
	.commit_upload = commit_upload,
	.discard_upload = discard_upload,
	.read = read_file,
	.checksum = checksum_file,
	.list_tree = list_tree,
	.checksum_files = checksum_files,
	.pack = pack,
	.unpack = unpack,
	.replace = replace,
	.sync_folder = sync_folder,
};
