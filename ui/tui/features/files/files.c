#include "tui/features/files/files_private.h"

#include <stdlib.h>
#include <sys/param.h>

#include "base/paths.h"
#include "client/core/client.h"
#include "tui/features/files/browser.h"
#include "tui/features/files/editor.h"

enum {
	NAMED_IN_SUMMARY = 3
};

struct follower {
	struct list link;
	struct scope *scope;
	unsigned id;
	transfer_ended *ended;
	void *context;
};

static void release(void *context)
{
	struct files *files = context;
	free(files->local_folder);
}

struct files *files_create(struct app *app)
{
	struct files *files = scope_alloc(app->scope, sizeof(*files));
	files->app = app;
	list_init(&files->followers);
	list_init(&files->edits);
	scope_on_destroy(app->scope, release, files);
	return files;
}

size_t files_unfinished(const struct files *files)
{
	return MAX(transfer_queue_unfinished(files->app->transfers), (size_t)editor_is_busy(files));
}

static void unfollow(void *context)
{
	struct follower *follower = context;
	list_remove(&follower->link);
}

void files_transfer(struct app *app, struct scope *scope, const struct place *source,
                    const struct place *destination, const struct transfer_options *options,
                    transfer_ended *ended, void *context)
{
	struct scope *own = scope_create(scope);
	struct follower *follower = scope_alloc(own, sizeof(*follower));
	*follower = (struct follower){.scope = own, .ended = ended, .context = context};
	follower->id = transfer_queue_add(app->transfers, source, destination, options);
	list_append(&app->files->followers, &follower->link);
	scope_on_destroy(own, unfollow, follower);
	app_redraw(app);
}

static void tell_follower(struct files *files, const struct transfer_status *status)
{
	struct error error = status->error;
	if (status->state == TRANSFER_CANCELLED)
		error_set(&error, ERROR_CANCELLED, "the transfer was cancelled");
	LIST_FOR_EACH (struct follower, follower, &files->followers, link) {
		if (follower->id != status->id)
			continue;
		struct follower told = *follower;
		scope_destroy(follower->scope);
		told.ended(told.context, status->state == TRANSFER_DONE ? NULL : &error);
		return;
	}
}

void files_report(struct files *files, const struct transfer_status *status)
{
	if (status->state == TRANSFER_WAITING || status->state == TRANSFER_RUNNING)
		return;
	browser_reload(files->browser);
	tell_follower(files, status);
}

struct place place_keep(struct scope *scope, const struct place *place)
{
	return (struct place){place->backend, scope_strdup(scope, place->sandbox),
	                      scope_strdup(scope, place->path)};
}

struct place place_within(struct scope *scope, const struct place *folder, const char *name)
{
	char *path = *folder->path ? path_join(folder->path, name) : xstrdup(name);
	struct place place =
		place_keep(scope, &(struct place){folder->backend, folder->sandbox, path});
	free(path);
	return place;
}

bool place_of_view(const struct view *view, struct place *place)
{
	const struct sandbox_ref *sandbox = &view->subject.sandbox;
	const char *directory = view_directory(view);
	struct error error;
	*place = (struct place){client_endpoint(view->app->client, sandbox->endpoint, &error),
	                        sandbox->name, directory ? directory : ""};
	if (!place->backend)
		notice_error(view->app, &error);
	return place->backend != NULL;
}

char *names_summary(const struct strv *names)
{
	struct buffer text = {0};
	size_t named = MIN(names->count, NAMED_IN_SUMMARY);
	for (size_t i = 0; i < named; i++) {
		if (i > 0)
			buffer_append_text(&text, i + 1 == names->count ? " and " : ", ");
		text_append_printable(&text, span_of(names->items[i]));
	}
	if (named < names->count)
		buffer_printf(&text, " and %zu more", names->count - named);
	return buffer_take(&text);
}
