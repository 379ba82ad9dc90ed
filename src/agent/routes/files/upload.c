/*
 * Files' bytes, from the client: in one request, in a bundle of many, or through a part
 * (tree/part.h). A part is open only during one step, so an upload that stalls holds nothing.
 */
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "agent/routes/files/request.h"
#include "base/files.h"
#include "base/host.h"
#include "base/paths.h"
#include "tree/file.h"
#include "tree/part.h"
#include "tree/replacement.h"

enum {
	UPLOAD_ID_LENGTH = 32,
	/* Attempts at the same copy have ids that start alike. */
	SHARED_ID_LENGTH = 16,
	WRITTEN_AT_ONCE = 1024 * 1024,
	NEW_FILE_MODE = 0644,
	NEW_FOLDER_MODE = 0755,
};

static const int64_t no_time = INT64_MIN;

static bool fail(struct file_request *request, int number)
{
	return file_request_fail_errno(request, number, "write");
}

static void answer(struct file_request *request, json_t *json)
{
	json_decref(request->json);
	request->json = json;
}

/* It lies beside the file that it is to replace, and has that one's mode. */
static bool open_temporary(struct file_request *request)
{
	char *folder = path_dirname(request->path), id[UPLOAD_ID_LENGTH + 1];
	/* If this fails, opening the file fails too, and says why. */
	directory_create(folder, NEW_FOLDER_MODE, &(struct error){0});
	free(folder);
	struct stat old, status;
	int replaced = open_regular(request->path, O_WRONLY, 0, &old);
	if (replaced >= 0)
		close(replaced);
	if ((replaced < 0 && errno != ENOENT) || !(request->new_path = follow_links(request->path)))
		return false;
	folder = path_dirname(request->new_path);
	random_hex(id, sizeof(id));
	request->temporary = xasprintf("%s/" TEMPORARY_PREFIX "%s", folder, id);
	free(folder);
	request->fd = open_regular(request->temporary, O_WRONLY | O_CREAT | O_EXCL, NEW_FILE_MODE,
	                           &status);
	if (request->fd >= 0 && replaced >= 0)
		fchmod(request->fd, old.st_mode & COPIED_MODE_BITS);
	return request->fd >= 0;
}

static void write_whole(struct file_request *request)
{
	if ((request->steps == 0 && !open_temporary(request)) ||
	    !write_all(request->fd, buffer_span(&request->input)) ||
	    (request->is_last_input &&
	     !part_commit(AT_FDCWD, request->fd, request->temporary, request->new_path, false)))
		fail(request, errno);
	answer(request, json_pack("{sb}", "ok", true));
}

void route_put_file(struct route_call *call)
{
	static const struct file_request_type type = {write_whole, NULL, WRITTEN_AT_ONCE, true};
	file_request_start(file_request_create(call, &type));
}

static void put_each(struct file_request *request, bool creates,
                     bool (*put_next)(struct span *rest, struct root *root, struct error *error))
{
	struct error error;
	struct root *root = root_open(request->path, creates, &error);
	struct span rest = buffer_span(&request->input);
	bool put = root != NULL;
	while (put && rest.length > 0 && !file_request_cancelled(request))
		put = put_next(&rest, root, &error);
	if (!put)
		file_request_fail_with(request, &error, root ? errno : 0);
	root_close(root);
}

static void start_on_bundle(struct route_call *call, const struct file_request_type *type)
{
	if (exchange_body_length(call->exchange) > BUNDLE_MAX_LENGTH)
		reply_error(call->exchange, 413, "payload_too_large",
		            "The body may have at most %d bytes", BUNDLE_MAX_LENGTH);
	else
		file_request_start(file_request_create(call, type));
}

static void unpack(struct file_request *request)
{
	put_each(request, true, bundle_put_next);
}

void route_unpack(struct route_call *call)
{
	static const struct file_request_type type = {unpack, NULL, SIZE_MAX, true};
	start_on_bundle(call, &type);
}

static void replace(struct file_request *request)
{
	put_each(request, false, replacement_put_next);
}

void route_replace(struct route_call *call)
{
	static const struct file_request_type type = {replace, NULL, SIZE_MAX, true};
	start_on_bundle(call, &type);
}

struct part_request {
	/* Returns the part's descriptor, if it has opened it, or else -1. */
	int (*act)(struct file_request *request, const struct part_request *part);
	char name[sizeof(TEMPORARY_PREFIX) + UPLOAD_ID_LENGTH];
	/* While `act` runs: where the path's links lead. The part lies there too, to be renamed. */
	int folder;
	char *target;

	/* Of a commit. */
	char checksum[CHECKSUM_SIZE];
	int64_t size;
	int64_t mode; /* -1 keeps that of the file that is replaced */
	int64_t modified_ms;
	struct file_fingerprint replaces; /* empty for anything */
};

static void act_on_part(struct file_request *request)
{
	struct part_request *part = request->arguments;
	char *path = follow_links(request->path);
	if (!path) {
		fail(request, errno);
		return;
	}
	char *folder = path_dirname(path);
	part->target = path_basename(path);
	part->folder = host_open_folder(AT_FDCWD, folder, 0);
	if (part->folder < 0) {
		fail(request, errno);
	} else {
		int fd = part->act(request, part);
		if (fd >= 0)
			close(fd);
		close(part->folder);
	}
	free(part->target);
	free(folder);
	free(path);
}

static const struct file_request_type with_body = {act_on_part, NULL, WRITTEN_AT_ONCE, true};
static const struct file_request_type without_body = {act_on_part};

/* Returns NULL if it has replied. */
static struct file_request *create_for_part(const struct route_call *call,
                                            const struct file_request_type *type,
                                            struct part_request part)
{
	const char *id = exchange_query(call->exchange, "upload");
	if (!id || strlen(id) != UPLOAD_ID_LENGTH || id[strspn(id, "0123456789abcdef")]) {
		reply_invalid(call->exchange, "upload must be 32 lower-case hex digits");
		return NULL;
	}
	snprintf(part.name, sizeof(part.name), TEMPORARY_PREFIX "%s", id);
	struct file_request *request = file_request_create(call, type);
	request->arguments = memcpy(xmalloc(sizeof(part)), &part, sizeof(part));
	return request;
}

static void answer_size(struct file_request *request, uint64_t size)
{
	answer(request, json_pack("{sI}", "size", (json_int_t)size));
}

static int write_part(struct file_request *request, const struct part_request *part)
{
	uint64_t offset = request->offset, size = 0;
	struct stat status;
	if (fstatat(part->folder, part->target, &status, 0) == 0 && S_ISDIR(status.st_mode)) {
		fail(request, EISDIR);
		return -1;
	}
	if (offset == 0)
		part_sweep(part->folder);
	int fd = part_open(part->folder, part->name, offset == 0 ? O_CREAT : 0, &size);
	bool is_gone = fd < 0 && errno == ENOENT && offset > 0;
	/* Past its first step, a request finds another size only if a newer one has overtaken it.
	 */
	if (is_gone || (fd >= 0 && (request->steps > 0 ? offset != size : offset > size)))
		file_request_fail(request, 409, "conflict",
		                  "The upload has %" PRIu64 " bytes so far", size);
	else if (fd < 0 || (offset < size && ftruncate(fd, (off_t)offset) != 0) ||
	         !part_append(fd, offset, buffer_span(&request->input)))
		fail(request, errno);
	request->offset += request->input.length;
	answer_size(request, request->offset);
	return fd;
}

void route_put_part(struct route_call *call)
{
	struct file_request *request =
		create_for_part(call, &with_body, (struct part_request){write_part});
	if (request && call_query_number(call, "offset", &request->offset))
		file_request_start(request);
}

static int measure_part(struct file_request *request, const struct part_request *part)
{
	if (request->flag)
		part_take_over(part->folder, part->name,
		               strlen(TEMPORARY_PREFIX) + SHARED_ID_LENGTH);
	uint64_t size;
	int fd = part_open(part->folder, part->name, 0, &size);
	if (fd < 0)
		fail(request, errno);
	else
		answer_size(request, size);
	return fd;
}

void route_measure_part(struct route_call *call)
{
	struct file_request *request =
		create_for_part(call, &without_body, (struct part_request){measure_part});
	if (!request)
		return;
	request->flag = strcmp(exchange_method(call->exchange), "POST") == 0;
	file_request_start(request);
}

static int delete_part(struct file_request *request, const struct part_request *part)
{
	if (unlinkat(part->folder, part->name, 0) != 0 && errno != ENOENT)
		fail(request, errno);
	return -1;
}

void route_delete_part(struct route_call *call)
{
	struct file_request *request =
		create_for_part(call, &without_body, (struct part_request){delete_part});
	if (request)
		file_request_start(request);
}

static bool set_attributes(const struct part_request *part, int fd)
{
	struct stat replaced;
	mode_t mode = part->mode >= 0                                          ? (mode_t)part->mode
	              : fstatat(part->folder, part->target, &replaced, 0) == 0 ? replaced.st_mode
	                                                                       : NEW_FILE_MODE;
	const struct timespec times[] = {{.tv_nsec = UTIME_OMIT}, entry_time(part->modified_ms)};
	return fchmod(fd, mode & COPIED_MODE_BITS) == 0 &&
	       (part->modified_ms == no_time || futimens(fd, times) == 0);
}

static int commit_part(struct file_request *request, const struct part_request *part)
{
	uint64_t size;
	char checksum[CHECKSUM_SIZE];
	int fd = part_open(part->folder, part->name, 0, &size);
	if (fd < 0 || !checksum_range(fd, size, file_request_cancelled, request, checksum)) {
		fail(request, errno);
		return fd;
	}
	if (size != (uint64_t)part->size || strcmp(checksum, part->checksum) != 0) {
		unlinkat(part->folder, part->name, 0);
		file_request_fail(request, 422, "checksum_mismatch",
		                  "What arrived for %s differs from what was sent",
		                  request->given_path);
	} else if (part->replaces.text[0] &&
	           strcmp(part->replaces.text, fingerprint_read(part->folder, part->target).text) !=
	                   0) {
		file_request_fail(request, 409, "conflict", "%s " FINGERPRINT_DIFFERS,
		                  request->given_path);
	} else if (!set_attributes(part, fd) ||
	           !part_commit(part->folder, fd, part->name, part->target, request->flag)) {
		fail(request, errno);
	}
	return fd;
}

void route_commit(struct route_call *call)
{
	struct part_request part = {commit_part, .size = -1, .mode = -1, .modified_ms = no_time};
	if (!call_body_number(call, "size", 0, INT64_MAX, &part.size) ||
	    !call_body_number(call, "mode", 0, 07777, &part.mode) ||
	    !call_body_number(call, "mtime", no_time + 1, INT64_MAX, &part.modified_ms))
		return;
	const char *checksum = json_get_string(call->body, "sha256");
	if (part.size < 0 || !checksum || strlen(checksum) != CHECKSUM_SIZE - 1) {
		reply_invalid(call->exchange, "A commit needs size and sha256");
		return;
	}
	memcpy(part.checksum, checksum, CHECKSUM_SIZE);
	const char *replaces = json_get_string(call->body, "replaces");
	snprintf(part.replaces.text, sizeof(part.replaces.text), "%s", replaces ? replaces : "");
	struct file_request *request = create_for_part(call, &without_body, part);
	if (!request)
		return;
	request->flag = call_query_flag(call, "sync", true);
	file_request_start(request);
}
