#include "backend/contents.h"

#include "backend/dispatch.h"
#include "loop/scope.h"

static struct call *create_upload_call(struct backend *backend, struct scope *scope,
                                       const struct upload *upload, struct call_listener listener)
{
	struct call *call =
		call_create_for_file(backend, scope, upload->sandbox, upload->path, listener);
	call->contents.token = scope_strdup(call->scope, upload->token);
	return call;
}

void backend_measure_upload(struct backend *backend, struct scope *scope,
                            const struct upload *upload, file_done *done, void *context)
{
	struct call_listener listener = {.file = done, .context = context};
	call_start_inside(create_upload_call(backend, scope, upload, listener),
	                  &backend->files.measure_upload);
}

void backend_upload_piece(struct backend *backend, struct scope *scope, const struct upload *upload,
                          uint64_t offset, struct span bytes, progress_listener *progress,
                          backend_done *done, void *context)
{
	struct call_listener listener = {.plain = done, .progress = progress, .context = context};
	struct call *call = create_upload_call(backend, scope, upload, listener);
	call->contents.offset = offset;
	call->contents.bytes = bytes;
	call_start_inside(call, &backend->files.upload_piece);
}

void backend_commit_upload(struct backend *backend, struct scope *scope,
                           const struct upload *upload, const struct entry *whole,
                           backend_done *done, void *context)
{
	struct call_listener listener = {.plain = done, .context = context};
	struct call *call = create_upload_call(backend, scope, upload, listener);
	call->contents.whole = *whole;
	call->contents.whole.name = call->contents.whole.target = NULL;
	call_start_inside(call, &backend->files.commit_upload);
}

void backend_discard_upload(struct backend *backend, struct scope *scope,
                            const struct upload *upload, backend_done *done, void *context)
{
	struct call_listener listener = {.plain = done, .context = context};
	call_start_inside(create_upload_call(backend, scope, upload, listener),
	                  &backend->files.discard_upload);
}

struct reading *backend_read_file(struct backend *backend, struct scope *scope,
                                  const struct file_range *range, data_listener *data,
                                  backend_done *done, void *context)
{
	struct call_listener listener = {.plain = done, .data = data, .context = context};
	struct call *call =
		call_create_for_file(backend, scope, range->sandbox, range->path, listener);
	call->contents.offset = range->offset;
	call->contents.length = range->length;
	call_start_inside(call, &backend->files.read);
	return (struct reading *)call;
}

void reading_pause(struct reading *reading, bool paused)
{
	struct call *call = (struct call *)reading;
	call->contents.paused = paused;
	if (call->contents.apply_pause)
		call->contents.apply_pause(call);
}

void backend_checksum_file(struct backend *backend, struct scope *scope, const char *sandbox,
                           const char *path, uint64_t length, file_done *done, void *context)
{
	struct call_listener listener = {.file = done, .context = context};
	struct call *call = call_create_for_file(backend, scope, sandbox, path, listener);
	call->contents.length = length;
	call_start_inside(call, &backend->files.checksum);
}
