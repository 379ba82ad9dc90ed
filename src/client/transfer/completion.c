#include "client/transfer/completion.h"

#include <stdlib.h>
#include <string.h>

#include "base/paths.h"
#include "loop/scope.h"

enum {
	MATCHES_MAX = 1000
};

struct path_completion {
	struct scope *scope;
	const char *folder; /* as it was typed, with its slash */
	const char *start;  /* of the name */
	completion_done *done;
	void *context;
	struct backend *backend;
	const char *sandbox;
};

static void on_listed(void *context, const struct error *error, const struct entry *files,
                      size_t count)
{
	struct path_completion *completion = context;
	struct strv paths = {0};
	for (size_t i = 0; i < count && paths.count < MATCHES_MAX; i++) {
		const struct entry *file = &files[i];
		bool hidden = file->name[0] == '.' && completion->start[0] != '.';
		bool is_folder = (file->type == ENTRY_LINK ? file->target_type : file->type) ==
		                 ENTRY_DIRECTORY;
		if (!hidden && span_starts_with(span_of(file->name), completion->start))
			strv_pushf(&paths, "%s%s%s", completion->folder, file->name,
			           is_folder ? "/" : "");
	}
	scope_detach(completion->scope);
	completion->done(completion->context,
	                 error && error->kind == ERROR_NOT_FOUND ? NULL : error, &paths);
	scope_destroy(completion->scope);
	strv_finish(&paths);
}

static void on_home(void *context, const struct error *error, const struct entry *home)
{
	struct path_completion *completion = context;
	if (error) {
		on_listed(completion, error, NULL, 0);
		return;
	}
	char *folder = xasprintf("%s%s", home->name, completion->folder + strlen("~"));
	backend_list_directory(completion->backend, completion->scope, completion->sandbox, folder,
	                       on_listed, completion);
	free(folder);
}

void complete_path(struct scope *scope, const struct place *begun, completion_done *done,
                   void *context)
{
	const char *slash = strrchr(begun->path, '/');
	size_t folder_length = slash ? (size_t)(slash - begun->path) + 1 : 0;
	char *folder = xstrndup(begun->path, folder_length);
	char *expanded = begun->backend ? xstrdup(folder) : path_expand_home(folder);

	struct scope *own = scope_create(scope);
	struct path_completion *completion = scope_alloc(own, sizeof(*completion));
	*completion = (struct path_completion){own,
	                                       scope_strdup(own, folder),
	                                       scope_strdup(own, begun->path + folder_length),
	                                       done,
	                                       context,
	                                       begun->backend,
	                                       scope_strdup(own, begun->sandbox)};
	if (begun->backend && path_within(folder, "~"))
		backend_find_home(begun->backend, own, begun->sandbox, on_home, completion);
	else
		place_list(own, &(struct place){begun->backend, begun->sandbox, expanded},
		           on_listed, completion);
	free(expanded);
	free(folder);
}
