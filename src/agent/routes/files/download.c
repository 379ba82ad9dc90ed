/* Files' bytes, to the client: a range of one, or a bundle of many. */
#include <errno.h>
#include <fcntl.h>
#include <sys/param.h>

#include "agent/routes/files/request.h"
#include "tree/bundle.h"
#include "tree/file.h"

enum {
	PIECE_SIZE = 512 * 1024,
};

static const char bytes_type[] = "application/octet-stream";

static void read_to_end(struct file_request *request)
{
	size_t limit = MIN(request->length, UNSURE_CONTENTS_MAX + 1);
	if (!read_range(request->fd, request->offset, limit, &request->output))
		file_request_fail_errno(request, errno, "read");
	else if (request->output.length > UNSURE_CONTENTS_MAX)
		file_request_fail(request, 413, "payload_too_large",
		                  "%s gives no size, and holds more than %d MiB",
		                  request->given_path, UNSURE_CONTENTS_MAX >> 20);
}

static void read_piece(struct file_request *request)
{
	size_t wanted = MIN(request->length, PIECE_SIZE);
	if (!read_range(request->fd, request->offset, wanted, &request->output))
		file_request_fail_errno(request, errno, "read");
	else if (request->output.length < wanted && request->steps > 0)
		file_request_fail_errno(request, EIO, "read");
	request->offset += wanted;
	request->length -= wanted;
	request->continues = request->length > 0 && request->output.length == wanted;
}

static void read_next(struct file_request *request)
{
	struct stat status;
	if (request->steps > 0) {
		read_piece(request);
	} else if ((request->fd = open_regular(request->path, O_RDONLY, 0, &status)) < 0) {
		file_request_fail_errno(request, errno, "read");
	} else if (status.st_size <= UNSURE_SIZE_MAX) {
		read_to_end(request);
	} else {
		uint64_t size = (uint64_t)status.st_size;
		request->length = MIN(request->length, size - MIN(request->offset, size));
		request->reply_length = request->length;
		read_piece(request);
	}
}

static const struct file_request_type reading = {read_next, bytes_type, .is_traffic = true};

void route_get_file(struct route_call *call)
{
	file_request_start(file_request_create(call, &reading));
}

void route_get_data(struct route_call *call)
{
	struct file_request *request = file_request_create(call, &reading);
	if (call_query_number(call, "offset", &request->offset) &&
	    call_query_number(call, "length", &request->length))
		file_request_start(request);
}

static void pack(struct file_request *request)
{
	struct error error;
	struct root *root = root_open(request->path, false, &error);
	if (!root)
		file_request_fail_with(request, &error, 0);
	for (size_t i = 0; root && i < request->names.count && !file_request_cancelled(request);
	     i++)
		bundle_add_from(&request->output, root, request->names.items[i]);
	root_close(root);
}

void route_pack(struct route_call *call)
{
	static const struct file_request_type type = {pack, bytes_type, .is_traffic = true};
	file_request_start_on_names(call, &type);
}
