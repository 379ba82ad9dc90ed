#include "backend/contents.h"

#include "backend/dispatch.h"
#include "loop/scope.h"

DEFINE_START_1(files, measure_upload, const struct upload *)
DEFINE_START_2(files, upload_piece, const struct upload *, struct upload_piece)
DEFINE_START_2(files, commit_upload, const struct upload *, const struct entry *)
DEFINE_START_1(files, discard_upload, const struct upload *)
DEFINE_START_1(files, read, struct file_reading *)
DEFINE_START_2(files, checksum, const char *, uint64_t)

static const struct upload *copy_upload(struct call *call, const struct upload *upload)
{
	struct upload *copy = call_keep(call, upload, sizeof(*upload));
	copy->sandbox = call->sandbox;
	copy->path = scope_strdup(call->scope, upload->path);
	if (upload->replaces)
		copy->replaces = scope_strdup(call->scope, upload->replaces);
	return copy;
}

void backend_measure_upload(struct backend *backend, struct scope *scope,
                            const struct upload *upload, file_done *done, void *context)
{
	struct call_listener listener = {.file = done, .context = context};
	struct call *call = call_create_for_file(backend, scope, upload->sandbox, listener);
	start_measure_upload(call, copy_upload(call, upload));
}

void backend_upload_piece(struct backend *backend, struct scope *scope, const struct upload *upload,
                          uint64_t offset, struct span bytes, progress_listener *progress,
                          backend_done *done, void *context)
{
	struct call_listener listener = {.plain = done, .progress = progress, .context = context};
	struct call *call = call_create_for_file(backend, scope, upload->sandbox, listener);
	start_upload_piece(call, copy_upload(call, upload), (struct upload_piece){offset, bytes});
}

void backend_commit_upload(struct backend *backend, struct scope *scope,
                           const struct upload *upload, const struct entry *whole,
                           backend_done *done, void *context)
{
	struct call_listener listener = {.plain = done, .context = context};
	struct call *call = call_create_for_file(backend, scope, upload->sandbox, listener);
	struct entry *copy = call_keep(call, whole, sizeof(*whole));
	copy->name = copy->target = NULL;
	start_commit_upload(call, copy_upload(call, upload), copy);
}

void backend_discard_upload(struct backend *backend, struct scope *scope,
                            const struct upload *upload, backend_done *done, void *context)
{
	struct call_listener listener = {.plain = done, .context = context};
	struct call *call = call_create_for_file(backend, scope, upload->sandbox, listener);
	start_discard_upload(call, copy_upload(call, upload));
}

struct file_reading *backend_read_file(struct backend *backend, struct scope *scope,
                                       const struct file_range *range, data_listener *data,
                                       backend_done *done, void *context)
{
	struct call_listener listener = {.plain = done, .data = data, .context = context};
	struct call *call = call_create_for_file(backend, scope, range->sandbox, listener);
	struct file_reading *reading = scope_alloc(call->scope, sizeof(*reading));
	reading->range = (struct file_range){call->sandbox, scope_strdup(call->scope, range->path),
	                                     range->offset, range->length};
	start_read(call, reading);
	return reading;
}

void reading_pause(struct file_reading *reading, bool paused)
{

	reading->paused = paused;
	if (reading->apply_pause)
		reading->apply_pause(reading);
}

void backend_checksum_file(struct backend *backend, struct scope *scope, const char *sandbox,
                           const char *path, uint64_t length, file_done *done, void *context)
{
	struct call_listener listener = {.file = done, .context = context};
	struct call *call = call_create_for_file(backend, scope, sandbox, listener);
	start_checksum(call, scope_strdup(call->scope, path), length);
}
