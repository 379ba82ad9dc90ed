#include "backend/trees.h"

#include <string.h>

#include "backend/dispatch.h"
#include "loop/scope.h"

DEFINE_START_1(files, list_tree, const struct selection *)
DEFINE_START_1(files, sync_folder, const char *)
DEFINE_START_1(files, checksum_files, const struct selection *)
DEFINE_START_1(files, pack, const struct selection *)
DEFINE_START_2(files, unpack, const char *, struct span)
DEFINE_START_2(files, replace, const char *, struct span)

size_t selection_cost(const char *name)
{
	/* Percent-encoded at worst, and with the checksum that may come back for it. */
	return 3 * strlen(name) + CHECKSUM_SIZE;
}

static const struct selection *copy_selection(struct call *call, const struct selection *files)
{
	struct selection copy = {call->sandbox, scope_strdup(call->scope, files->path),
	                         call_copy_strings(call, files->names)};
	size_t count = 0;
	while (copy.names[count])
		count++;
	if (files->digests)
		copy.digests = call_keep(call, files->digests, count * sizeof(*files->digests));
	return call_keep(call, &copy, sizeof(copy));
}

void backend_list_tree(struct backend *backend, struct scope *scope,
                       const struct selection *folders, tree_done *done, void *context)
{
	struct call_listener listener = {.tree = done, .context = context};
	struct call *call = call_create_for_file(backend, scope, folders->sandbox, listener);
	start_list_tree(call, copy_selection(call, folders));
}

void backend_checksum_files(struct backend *backend, struct scope *scope,
                            const struct selection *files, tree_done *done, void *context)
{
	struct call_listener listener = {.tree = done, .context = context};
	struct call *call = call_create_for_file(backend, scope, files->sandbox, listener);
	start_checksum_files(call, copy_selection(call, files));
}

void backend_pack_files(struct backend *backend, struct scope *scope, const struct selection *files,
                        data_listener *data, backend_done *done, void *context)
{
	struct call_listener listener = {.plain = done, .data = data, .context = context};
	struct call *call = call_create_for_file(backend, scope, files->sandbox, listener);
	start_pack(call, copy_selection(call, files));
}

void backend_unpack_files(struct backend *backend, struct scope *scope, const char *sandbox,
                          const char *path, struct span bundle, progress_listener *progress,
                          backend_done *done, void *context)
{
	struct call_listener listener = {.plain = done, .progress = progress, .context = context};
	struct call *call = call_create_for_file(backend, scope, sandbox, listener);
	start_unpack(call, scope_strdup(call->scope, path), bundle);
}

void backend_replace_files(struct backend *backend, struct scope *scope, const char *sandbox,
                           const char *path, struct span replacements, backend_done *done,
                           void *context)
{
	struct call_listener listener = {.plain = done, .context = context};
	struct call *call = call_create_for_file(backend, scope, sandbox, listener);
	start_replace(call, scope_strdup(call->scope, path), replacements);
}

void backend_sync_folder(struct backend *backend, struct scope *scope, const char *sandbox,
                         const char *path, backend_done *done, void *context)
{
	struct call_listener listener = {.plain = done, .context = context};
	struct call *call = call_create_for_file(backend, scope, sandbox, listener);
	start_sync_folder(call, scope_strdup(call->scope, path));
}
