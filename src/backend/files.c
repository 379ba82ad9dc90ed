#include "backend/files.h"

#include <stdlib.h>
#include <string.h>

#include "backend/dispatch.h"
#include "loop/scope.h"
#include "tree/manifest.h"

DEFINE_START_1(files, stat, const char *)
DEFINE_START_0(files, find_home)
DEFINE_START_1(files, list, const char *)
DEFINE_START_1(files, make_directory, const char *)
DEFINE_START_2(files, rename, const char *, const char *)
DEFINE_START_1(files, remove, const char *)

struct call *call_create_for_file(struct backend *backend, struct scope *scope, const char *sandbox,
                                  struct call_listener listener)
{
	struct call *call = call_create(backend, scope, sandbox, listener);
	call->wakes = true;
	call->inside = true;
	return call;
}

void backend_stat_file(struct backend *backend, struct scope *scope, const char *sandbox,
                       const char *path, file_done *done, void *context)
{
	struct call_listener listener = {.file = done, .context = context};
	struct call *call = call_create_for_file(backend, scope, sandbox, listener);
	start_stat(call, scope_strdup(call->scope, path));
}

void backend_list_directory(struct backend *backend, struct scope *scope, const char *sandbox,
                            const char *path, files_done *done, void *context)
{
	struct call_listener listener = {.files = done, .context = context};
	struct call *call = call_create_for_file(backend, scope, sandbox, listener);
	start_list(call, scope_strdup(call->scope, path));
}

void call_return_listing(struct call *call, struct manifest *listing, bool nested)
{
	if (!nested)
		manifest_sort(listing);
	for (size_t i = 0; i < listing->count; i++) {
		const char *name = listing->items[i].name;
		if (!name_is_contained(name) || (!nested && strchr(name, '/'))) {
			call_fail(call, ERROR_PROTOCOL,
			          "the sandbox listed a name that leads out of its folder: \"%s\"",
			          name);
			return;
		}
	}
	if (nested)
		call_return_tree(call, listing);
	else
		call_return_files(call, listing->items, listing->count);
}

void backend_find_home(struct backend *backend, struct scope *scope, const char *sandbox,
                       file_done *done, void *context)
{
	struct call_listener listener = {.file = done, .context = context};
	start_find_home(call_create_for_file(backend, scope, sandbox, listener));
}

void call_return_home(struct call *call, const char *path)
{
	if (path && path[0] == '/') {
		call_return_file(call, &(struct entry){(char *)path, ENTRY_DIRECTORY});
		return;
	}
	call_fail_advising(call, ERROR_NOT_FOUND, "give a path from /workspace, or from /",
	                   "the sandbox does not say where its home folder is");
}

void backend_make_directory(struct backend *backend, struct scope *scope, const char *sandbox,
                            const char *path, backend_done *done, void *context)
{
	struct call_listener listener = {.plain = done, .context = context};
	struct call *call = call_create_for_file(backend, scope, sandbox, listener);
	start_make_directory(call, scope_strdup(call->scope, path));
}

void backend_rename_file(struct backend *backend, struct scope *scope, const char *sandbox,
                         const char *path, const char *new_path, backend_done *done, void *context)
{
	struct call_listener listener = {.plain = done, .context = context};
	struct call *call = call_create_for_file(backend, scope, sandbox, listener);
	start_rename(call, scope_strdup(call->scope, path), scope_strdup(call->scope, new_path));
}

void backend_remove_file(struct backend *backend, struct scope *scope, const char *sandbox,
                         const char *path, backend_done *done, void *context)
{
	/* With a slash at the end, a link would stand for the folder that it leads to. */
	size_t length = strlen(path);
	while (length > 0 && path[length - 1] == '/')
		length--;
	char *bare = xstrndup(path, length);
	const char *slash = strrchr(bare, '/');
	struct call_listener listener = {.plain = done, .context = context};
	struct call *call = call_create_for_file(backend, scope, sandbox, listener);
	if (name_is_contained(slash ? slash + 1 : bare)) {
		start_remove(call, scope_strdup(call->scope, bare));
	} else {
		struct error error;
		error_set(&error, ERROR_USAGE, "\"%s\" does not end in the name of what to delete",
		          path);
		call_refuse(call, &error);
	}
	free(bare);
}
