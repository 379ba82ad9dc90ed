#include "backend/trees.h"

#include <string.h>

#include "backend/dispatch.h"

size_t selection_cost(const char *name)
{
	/* Percent-encoded at worst, and with the checksum that may come back for it. */
	return 3 * strlen(name) + CHECKSUM_SIZE;
}

void backend_list_tree(struct backend *backend, struct scope *scope, const char *sandbox,
                       const char *path, files_done *done, void *context)
{
	struct call_listener listener = {.files = done, .context = context};
	call_start_inside(call_create_for_file(backend, scope, sandbox, path, listener),
	                  &backend->files.list_tree);
}

static void start_on_selection(struct backend *backend, struct scope *scope,
                               const struct selection *files, struct call_listener listener,
                               operation *const *entry)
{
	struct call *call =
		call_create_for_file(backend, scope, files->sandbox, files->path, listener);
	call->contents.names = call_copy_strings(call, files->names);
	call_start_inside(call, entry);
}

void backend_checksum_files(struct backend *backend, struct scope *scope,
                            const struct selection *files, files_done *done, void *context)
{
	struct call_listener listener = {.files = done, .context = context};
	start_on_selection(backend, scope, files, listener, &backend->files.checksum_files);
}

void backend_pack_files(struct backend *backend, struct scope *scope, const struct selection *files,
                        data_listener *data, backend_done *done, void *context)
{
	struct call_listener listener = {.plain = done, .data = data, .context = context};
	start_on_selection(backend, scope, files, listener, &backend->files.pack);
}

void backend_unpack_files(struct backend *backend, struct scope *scope, const char *sandbox,
                          const char *path, struct span bundle, progress_listener *progress,
                          backend_done *done, void *context)
{
	struct call_listener listener = {.plain = done, .progress = progress, .context = context};
	struct call *call = call_create_for_file(backend, scope, sandbox, path, listener);
	call->contents.bytes = bundle;
	call_start_inside(call, &backend->files.unpack);
}
