#include "tui/features/files/batch.h"

#include <stdlib.h>

#include "base/paths.h"
#include "tui/core/modal.h"

struct running_batch {
	struct app *app;
	struct scope *scope;
	struct batch batch;
	struct strv paths, arrived;
	size_t unfinished;
	bool started;
};

struct batch_item {
	struct running_batch *run;
	const char *destination;
};

static void release(void *context)
{
	struct running_batch *run = context;
	strv_finish(&run->paths);
	strv_finish(&run->arrived);
}

static void on_item_ended(void *context, const struct error *error)
{
	struct batch_item *item = context;
	struct running_batch *run = item->run;
	if (!error)
		strv_push(&run->arrived, item->destination);
	if (--run->unfinished > 0)
		return;
	if (run->batch.arrived)
		run->batch.arrived(run->app, &run->batch.subject, &run->arrived);
	scope_destroy(run->scope);
}

static void enqueue(struct running_batch *run)
{
	static const struct transfer_options options = {.into_directory = true, .recursive = true};
	struct place folder = run->batch.folder;
	folder.path = *folder.path ? folder.path : ".";
	run->started = true;
	run->unfinished = run->paths.count;
	for (size_t i = 0; i < run->paths.count; i++) {
		struct place source = run->batch.source;
		source.path = run->paths.items[i];
		char *name = path_basename(source.path);
		struct batch_item *item = scope_alloc(run->scope, sizeof(*item));
		*item = (struct batch_item){
			run, place_within(run->scope, &run->batch.folder, name).path};
		files_transfer(run->app, run->scope, &source, &folder, &options, on_item_ended,
		               item);
		free(name);
	}
}

static bool on_replace_confirmed(struct modal *modal)
{
	enqueue(modal->context);
	return true;
}

static void on_question_closed(void *context)
{
	struct running_batch *run = context;
	if (!run->started)
		scope_destroy(run->scope);
}

static void ask_to_replace(struct running_batch *run, const struct strv *taken)
{
	char *names = names_summary(taken);
	char *message =
		xasprintf("%s already has %s. Files are replaced, and folders merged.",
	                  run->batch.folder.backend ? "The sandbox" : "This machine", names);
	struct confirm_spec question = {"Replace?", message, "Replace", .dangerous = true};
	struct modal *modal = modal_open(run->app, confirm_create(&question), on_replace_confirmed);
	modal->context = run;
	scope_on_destroy(modal->scope, on_question_closed, run);
	free(message);
	free(names);
}

static int compare_name(const void *name, const void *entry)
{
	return strcmp(name, ((const struct entry *)entry)->name);
}

static void on_folder_listed(void *context, const struct error *error, const struct entry *files,
                             size_t count)
{
	struct running_batch *run = context;
	if (error) {
		notice_error(run->app, error);
		scope_destroy(run->scope);
		return;
	}
	struct strv taken = {0};
	for (size_t i = 0; count > 0 && i < run->paths.count; i++) {
		char *name = path_basename(run->paths.items[i]);
		if (bsearch(name, files, count, sizeof(*files), compare_name))
			strv_push(&taken, name);
		free(name);
	}
	if (taken.count > 0)
		ask_to_replace(run, &taken);
	else
		enqueue(run);
	strv_finish(&taken);
}

void batch_start(struct app *app, const struct batch *batch)
{
	if (batch->paths->count == 0)
		return;
	struct scope *scope = scope_create(app->scope);
	struct running_batch *run = scope_alloc(scope, sizeof(*run));
	*run = (struct running_batch){app, scope, *batch};
	scope_on_destroy(scope, release, run);
	strv_extend(&run->paths, strv_items(batch->paths));
	run->batch.paths = &run->paths;
	run->batch.source = place_keep(scope, &batch->source);
	run->batch.folder = place_keep(scope, &batch->folder);
	place_list(scope, &run->batch.folder, on_folder_listed, run);
}
