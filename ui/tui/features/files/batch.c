#include "tui/features/files/batch.h"

#include <stdlib.h>

#include "base/paths.h"

struct running_batch {
	struct app *app;
	struct scope *scope;
	struct batch batch;
	struct strv paths, arrived;
	size_t unfinished;
	bool started;
};

struct batch_item {
	struct running_batch *job;
	const char *destination;
};

static void release(void *context)
{
	struct running_batch *job = context;
	strv_finish(&job->paths);
	strv_finish(&job->arrived);
}

static void on_item_ended(void *context, const struct error *error)
{
	struct batch_item *item = context;
	struct running_batch *job = item->job;
	if (!error)
		strv_push(&job->arrived, item->destination);
	if (--job->unfinished > 0)
		return;
	if (job->batch.arrived)
		job->batch.arrived(job->app, &job->batch.subject, &job->arrived);
	scope_destroy(job->scope);
}

static void enqueue(struct running_batch *job)
{
	static const struct transfer_options options = {.into_directory = true, .recursive = true};
	struct place folder = job->batch.folder;
	folder.path = *folder.path ? folder.path : ".";
	job->started = true;
	job->unfinished = job->paths.count;
	for (size_t i = 0; i < job->paths.count; i++) {
		struct place source = job->batch.source;
		source.path = job->paths.items[i];
		char *name = path_basename(source.path);
		struct batch_item *item = scope_alloc(job->scope, sizeof(*item));
		*item = (struct batch_item){
			job, place_within(job->scope, &job->batch.folder, name).path};
		files_transfer(job->app, job->scope, &source, &folder, &options, on_item_ended,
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
	struct running_batch *job = context;
	if (!job->started)
		scope_destroy(job->scope);
}

static void ask_to_replace(struct running_batch *job, const struct strv *taken)
{
	char *names = names_summary(taken);
	char *message =
		xasprintf("%s already has %s. Files are replaced, and folders merged.",
	                  job->batch.folder.backend ? "The sandbox" : "This machine", names);
	struct confirm_spec question = {"Replace?", message, "Replace", .dangerous = true};
	struct modal *modal = modal_open(job->app, app_scope(job->app), confirm_create(&question),
	                                 on_replace_confirmed);
	modal->context = job;
	scope_on_destroy(modal->scope, on_question_closed, job);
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
	struct running_batch *job = context;
	if (error) {
		notice_error(job->app, error);
		scope_destroy(job->scope);
		return;
	}
	struct strv taken = {0};
	for (size_t i = 0; count > 0 && i < job->paths.count; i++) {
		char *name = path_basename(job->paths.items[i]);
		if (bsearch(name, files, count, sizeof(*files), compare_name))
			strv_push(&taken, name);
		free(name);
	}
	if (taken.count > 0)
		ask_to_replace(job, &taken);
	else
		enqueue(job);
	strv_finish(&taken);
}

void batch_start(struct app *app, const struct batch *batch)
{
	if (batch->paths->count == 0)
		return;
	struct scope *scope = scope_create(app_scope(app));
	struct running_batch *job = scope_alloc(scope, sizeof(*job));
	*job = (struct running_batch){app, scope, *batch};
	scope_on_destroy(scope, release, job);
	strv_extend(&job->paths, strv_items(batch->paths));
	job->batch.paths = &job->paths;
	job->batch.source = place_keep(scope, &batch->source);
	job->batch.folder = place_keep(scope, &batch->folder);
	place_list(scope, &job->batch.folder, on_folder_listed, job);
}
