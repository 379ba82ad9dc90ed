/* A file dropped on a pane. */
#include <stdlib.h>

#include "base/paths.h"
#include "client/attachment/attachment.h"
#include "client/inventory/inventory.h"
#include "loop/work.h"
#include "tui/features/broadcast/broadcast.h"
#include "tui/features/files/batch.h"
#include "tui/features/files/dropped_paths.h"

enum drop_choice {
	CHOICE_PASTE,
	CHOICE_UPLOAD,
};

struct drop {
	struct job_ref session;
	const char *text;
	struct strv paths;
	struct place folder;
};

/* Looks for the files on a thread, since their disk may hang. */
struct drop_check {
	struct buffer text;
	struct strv paths;
	void (*decided)(struct app *app, bool taken);
};

/* To the session itself, wherever the focus has gone meanwhile. */
static void paste_into(struct app *app, const struct job_ref *session, struct span text)
{
	struct view *view = workspace_find_view(app_workspace(app), session);
	if (text.length > 0)
		view_paste(view, text);
}

void files_type_paths(struct app *app, const struct job_ref *session, const struct strv *paths)
{
	struct buffer words = {0};
	for (size_t i = 0; i < paths->count; i++) {
		char *path = path_join("/workspace", paths->items[i]);
		shell_word_append(&words, path);
		buffer_append_byte(&words, ' ');
		free(path);
	}
	paste_into(app, session, buffer_span(&words));
	buffer_finish(&words);
}

static bool on_chosen(struct modal *modal)
{
	const struct drop *drop = modal->context;
	if (menu_choice(modal->dialog) == CHOICE_PASTE)
		paste_into(modal->app, &drop->session, span_of(drop->text));
	else
		batch_start(modal->app, &(struct batch){.paths = &drop->paths,
		                                        .folder = drop->folder,
		                                        .arrived = files_type_paths,
		                                        .subject = drop->session});
	return true;
}

static void release(void *context)
{
	struct drop *drop = context;
	strv_finish(&drop->paths);
}

static struct dialog *create_offer(const struct strv *paths, const struct place *folder)
{
	/* Pasting comes first, so that an Enter typed straight after a paste uploads nothing. */
	const struct menu_item choices[] = {
		[CHOICE_PASTE] = {"Paste the text", NULL, 'p'},
		[CHOICE_UPLOAD] = {"Upload, and type the new path",
	                           *folder->path ? folder->path : "/workspace", 'u'},
	};
	char *names = names_summary(paths);
	char *message = xasprintf("%s %s on this machine, and the session is in %s.", names,
	                          paths->count == 1 ? "is" : "are", folder->sandbox);
	struct dialog *dialog =
		menu_create(&(struct menu_spec){"Upload?", message, choices, COUNT_OF(choices)});
	free(message);
	free(names);
	return dialog;
}

static bool sees_this_machine(const struct view *view)
{
	const struct sandbox *sandbox =
		inventory_find_sandbox(app_inventory(view->app), &view->subject.sandbox);
	return sandbox && sandbox->settings.no_isolation;
}

static bool takes_drops(struct app *app, const struct view *view)
{
	return view->attachment && view->subject.kind == JOB_SESSION &&
	       !app_options(app)->read_only && !broadcast_takes_input(app) && !view_is_over(view) &&
	       !sees_this_machine(view);
}

static bool offer(struct app *app, struct span text, const struct strv *paths)
{
	const struct view *view = app_focused_view(app);
	struct place folder;
	if (!takes_drops(app, view) || !place_of_view(app, &view->subject.sandbox, view, &folder))
		return false;
	struct modal *modal =
		modal_open(app, app_scope(app), create_offer(paths, &folder), on_chosen);
	struct drop *drop = scope_alloc(modal->scope, sizeof(*drop));
	drop->text = memcpy(scope_alloc(modal->scope, text.length + 1), text.data, text.length);
	strv_extend(&drop->paths, strv_items(paths));
	drop->folder = place_keep(modal->scope, &folder);
	scope_on_destroy(modal->scope, release, drop);
	drop->session = view->subject;
	modal->context = drop;
	return true;
}

static void run_check(void *job, const struct work *work)
{
	struct drop_check *check = job;
	dropped_paths_parse(buffer_span(&check->text), &check->paths);
}

static void on_checked(void *context, void *job)
{
	struct app *app = context;
	const struct drop_check *check = job;
	app_settle(app);
	check->decided(app, check->paths.count > 0 &&
	                            offer(app, buffer_span(&check->text), &check->paths));
}

static void release_check(void *job)
{
	struct drop_check *check = job;
	buffer_finish(&check->text);
	strv_finish(&check->paths);
	free(check);
}

bool files_offer_drop(struct app *app, struct scope *scope, struct span text,
                      void (*decided)(struct app *app, bool taken))
{
	static const struct work_type type = {run_check, on_checked, release_check};
	if (!takes_drops(app, app_focused_view(app)) || !dropped_paths_are_possible(text))
		return false;
	struct drop_check *check = xmalloc(sizeof(*check));
	*check = (struct drop_check){.decided = decided};
	buffer_append_span(&check->text, text);
	work_start(scope, &type, check, app);
	return true;
}
