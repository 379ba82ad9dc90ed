/* Making folders, renaming, deleting, and waiting for the disk. */
#include <errno.h>

#include "agent/files/workspace.h"
#include "agent/routes/files/request.h"
#include "tree/removal.h"

static void make_directory(struct file_request *request)
{
	if (mkdir(request->path, ACCESSPERMS) != 0)
		file_request_fail_errno(request, errno, "create");
}

void route_make_directory(struct route_call *call)
{
	static const struct file_request_type type = {make_directory};
	file_request_start(file_request_create(call, &type));
}

static void rename_file(struct file_request *request)
{
	if (rename_to_free_path(request->path, request->new_path))
		return;
	if (errno == EEXIST)
		request->subject = request->given_new_path;
	file_request_fail_errno(request, errno, errno == EEXIST ? "rename it to" : "rename");
}

void route_rename_file(struct route_call *call)
{
	static const struct file_request_type type = {rename_file};
	char *given = json_path_value(json_object_get(call->body, "to"));
	if (!given) {
		reply_invalid(call->exchange, "to must be a percent-encoded path");
		return;
	}
	struct file_request *request = file_request_create(call, &type);
	request->given_new_path = given;
	request->new_path = workspace_resolve(call->agent->workspace, given);
	file_request_start(request);
}

static void remove_file(struct file_request *request)
{
	struct error error;
	if (!remove_recursively(request->path, file_request_cancelled, request, &error))
		file_request_fail_with(request, &error, 0);
}

void route_remove_file(struct route_call *call)
{
	static const struct file_request_type type = {remove_file};
	file_request_start(file_request_create(call, &type));
}

static void sync_folder(struct file_request *request)
{
	struct error error;
	if (!folder_sync(request->path, &error))
		file_request_fail_with(request, &error, errno);
}

void route_sync(struct route_call *call)
{
	static const struct file_request_type type = {sync_folder};
	file_request_start(file_request_create(call, &type));
}
