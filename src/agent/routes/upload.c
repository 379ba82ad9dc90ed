/* A file's bytes, from the client: in place, or in parts that are checked and then renamed. */
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "agent/files/hashing.h"
#include "agent/files/opening.h"
#include "agent/routes/routes.h"
#include "base/files.h"
#include "base/paths.h"
#include "proto/entry.h"
#include "tree/manifest.h"

enum {
	UPLOAD_ID_LENGTH = 32,
	NEW_FILE_MODE = 0644,
	NEW_FOLDER_MODE = 0755,
	ACCESS_BITS = 0777,
};

static const int64_t no_time = INT64_MIN;

struct upload {
	struct exchange *exchange;
	struct agent *agent;
	char *given_path;
	char *target;
	char *part; /* the temporary file; NULL for an upload in place */
	int fd;
	uint64_t offset;

	struct hashing *hashing;
	char checksum[CHECKSUM_SIZE];
	int64_t mode; /* -1 keeps that of the file that is replaced */
	int64_t modified_ms;
};

static void upload_free(void *context)
{
	struct upload *upload = context;
	hashing_destroy(upload->hashing);
	if (upload->fd >= 0)
		close(upload->fd);
	free(upload->given_path);
	free(upload->target);
	free(upload->part);
	free(upload);
}

static void fail(const struct upload *upload, int number)
{
	reply_errno(upload->exchange, number, "write", upload->given_path);
}

static void write_piece(void *context, struct span bytes)
{
	struct upload *upload = context;
	if (!write_all(upload->fd, bytes)) {
		fail(upload, errno);
		return;
	}
	if (upload->part)
		uploads_note(&upload->agent->uploads, upload->part, upload->offset, bytes);
	upload->offset += bytes.length;
	upload->agent->traffic += bytes.length;
}

static void reply_size(struct exchange *exchange, uint64_t size)
{
	reply_json(exchange, json_pack("{sI}", "size", (json_int_t)size));
}

static void end_writing(void *context)
{
	struct upload *upload = context;
	if (upload->part)
		reply_size(upload->exchange, upload->offset);
	else
		reply_json(upload->exchange, json_pack("{sb}", "ok", true));
}

/* The exchange owns the result. */
static struct upload *upload_create(const struct call *call, bool takes_body)
{
	static const struct exchange_callbacks writing = {write_piece, end_writing, NULL,
	                                                  upload_free};
	static const struct exchange_callbacks owning = {.released = upload_free};
	struct upload *upload = xmalloc(sizeof(*upload));
	*upload = (struct upload){
		.exchange = call->exchange,
		.agent = call->agent,
		.given_path = xstrdup(call->given_path),
		.fd = -1,
		.mode = -1,
		.modified_ms = no_time,
	};
	exchange_hold(call->exchange, takes_body ? &writing : &owning, upload);
	return upload;
}

void route_put_file(struct call *call)
{
	struct upload *upload = upload_create(call, true);
	char *folder = path_dirname(call->path);
	/* If this fails, opening the file fails too, and says why. */
	struct error ignored;
	directory_create(folder, NEW_FOLDER_MODE, &ignored);
	free(folder);
	struct stat status;
	upload->fd = open_regular(call->path, O_WRONLY | O_CREAT | O_TRUNC, NEW_FILE_MODE, &status);
	if (upload->fd < 0)
		fail(upload, errno);
}

/* Returns NULL if it has replied. The part lies beside the target, so that a rename can move it. */
static struct upload *find_part(const struct call *call, bool takes_body)
{
	const char *id = exchange_query(call->exchange, "upload");
	if (!id || strlen(id) != UPLOAD_ID_LENGTH || id[strspn(id, "0123456789abcdef")]) {
		reply_invalid(call->exchange, "upload must be 32 lower-case hex digits");
		return NULL;
	}
	struct upload *upload = upload_create(call, takes_body);
	upload->target = follow_links(call->path);
	if (!upload->target) {
		fail(upload, errno);
		return NULL;
	}
	char *folder = path_dirname(upload->target);
	upload->part = xasprintf("%s/" TEMPORARY_PREFIX "%s", folder, id);
	if (takes_body)
		sweeper_visit(&call->agent->sweeper, folder);
	free(folder);
	return upload;
}

static bool open_part(struct upload *upload, int flags, uint64_t *size)
{
	struct stat status;
	upload->fd = open_regular(upload->part, flags | O_NOFOLLOW, 0600, &status);
	if (upload->fd < 0)
		return reply_errno(upload->exchange, errno, "write", upload->given_path);
	*size = (uint64_t)status.st_size;
	return true;
}

void route_put_part(struct call *call)
{
	uint64_t offset = 0, size = 0;
	struct upload *upload =
		call_query_number(call, "offset", &offset) ? find_part(call, true) : NULL;
	if (!upload)
		return;
	struct stat status;
	if (stat(upload->target, &status) == 0 && S_ISDIR(status.st_mode)) {
		fail(upload, EISDIR);
		return;
	}
	bool is_there = offset == 0 || access(upload->part, F_OK) == 0;
	if (is_there && !open_part(upload, O_WRONLY | O_CREAT, &size))
		return;
	upload->offset = offset;
	if (offset > size)
		reply_error(call->exchange, 409, "conflict",
		            "The upload has only %" PRIu64 " bytes so far", size);
	else if ((offset < size && ftruncate(upload->fd, (off_t)offset) != 0) ||
	         lseek(upload->fd, (off_t)offset, SEEK_SET) < 0)
		fail(upload, errno);
	else
		uploads_note(&upload->agent->uploads, upload->part, offset, span_of(""));
}

void route_get_part(struct call *call)
{
	struct upload *upload = find_part(call, false);
	uint64_t size = 0;
	if (upload && open_part(upload, O_RDONLY, &size))
		reply_size(call->exchange, size);
}

void route_delete_part(struct call *call)
{
	struct upload *upload = find_part(call, false);
	if (!upload)
		return;
	uploads_forget(&upload->agent->uploads, upload->part);
	if (unlink(upload->part) == 0 || errno == ENOENT)
		reply_done(call->exchange);
	else
		fail(upload, errno);
}

static void reject(const struct upload *upload)
{
	uploads_forget(&upload->agent->uploads, upload->part);
	unlink(upload->part);
	reply_error(upload->exchange, 422, "checksum_mismatch",
	            "What arrived for %s differs from what was sent", upload->given_path);
}

static bool set_attributes(const struct upload *upload)
{
	struct stat replaced;
	mode_t mode = upload->mode >= 0                      ? (mode_t)upload->mode
	              : stat(upload->target, &replaced) == 0 ? replaced.st_mode
	                                                     : NEW_FILE_MODE;
	const struct timespec times[] = {{.tv_nsec = UTIME_OMIT}, entry_time(upload->modified_ms)};
	return fchmod(upload->fd, mode & ACCESS_BITS) == 0 &&
	       (upload->modified_ms == no_time || futimens(upload->fd, times) == 0);
}

static void finish_commit(void *context, int failure, const char *checksum)
{
	struct upload *upload = context;
	if (failure)
		fail(upload, failure);
	else if (strcmp(checksum, upload->checksum) != 0)
		reject(upload);
	else if (!set_attributes(upload) || rename(upload->part, upload->target) != 0)
		fail(upload, errno);
	else
		reply_done(upload->exchange);
}

void route_commit(struct call *call)
{
	struct upload *upload = find_part(call, false);
	int64_t expected_size = -1;
	if (!upload || !call_body_number(call, "size", 0, INT64_MAX, &expected_size) ||
	    !call_body_number(call, "mode", 0, 07777, &upload->mode) ||
	    !call_body_number(call, "mtime", no_time + 1, INT64_MAX, &upload->modified_ms))
		return;
	const char *checksum = json_get_string(call->body, "sha256");
	if (expected_size < 0 || !checksum || strlen(checksum) != CHECKSUM_SIZE - 1) {
		reply_invalid(call->exchange, "A commit needs size and sha256");
		return;
	}
	memcpy(upload->checksum, checksum, CHECKSUM_SIZE);

	uint64_t size = 0, hashed;
	if (!open_part(upload, O_RDONLY, &size))
		return;
	if (size != (uint64_t)expected_size) {
		reject(upload);
		return;
	}
	struct digest *digest = uploads_take(&upload->agent->uploads, upload->part, &hashed);
	upload->hashing = hashing_start(call->agent->server, upload->fd, hashed, size, digest,
	                                finish_commit, upload);
}
