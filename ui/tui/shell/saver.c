#include "tui/shell/saver.h"

#include <stdlib.h>

#include "loop/loop.h"
#include "loop/work.h"
#include "store/state_file.h"
#include "tui/core/app.h"
#include "tui/shell/router.h"
#include "tui/shell/saved_layout.h"

static const struct state_file layout_file = {
	.name = "layout.json", .version = 1, .unlocked = true};

struct saver {
	struct app *app;
	json_t *latest; /* NULL while nothing is to be saved */
	bool writing;
	bool behind;        /* `latest` is newer than what is being written */
	struct error error; /* of the last write */
};

struct write_job {
	json_t *layout;
	struct error error;
};

static void start_write(struct saver *saver);

static bool replace_layout(void *context, json_t *root, struct error *error)
{
	json_object_update(root, context);
	return true;
}

static void run_write(void *context, const struct work *work)
{
	struct write_job *job = context;
	if (state_file_update(&layout_file, replace_layout, job->layout, &job->error))
		job->error.kind = ERROR_NONE;
}

static void on_written(void *context, void *result)
{
	struct saver *saver = context;
	const struct write_job *job = result;
	if (job->error.kind != ERROR_NONE && saver->error.kind == ERROR_NONE)
		notice_show(saver->app, TONE_DANGER, "The layout was not saved: %s",
		            job->error.cause);
	saver->error = job->error;
	saver->writing = false;
	if (saver->behind)
		start_write(saver);
}

static void release_job(void *context)
{
	struct write_job *job = context;
	json_decref(job->layout);
	free(job);
}

static void start_write(struct saver *saver)
{
	static const struct work_type type = {run_write, on_written, release_job};
	struct write_job *job = xcalloc(1, sizeof(*job));
	job->layout = json_deep_copy(saver->latest);
	saver->writing = true;
	saver->behind = false;
	work_start(app_scope(saver->app), &type, job, saver);
}

static void release(void *context)
{
	struct saver *saver = context;
	json_decref(saver->latest);
}

void saver_restore(struct app *app)
{
	struct error error;
	json_t *root = state_file_read(&layout_file, &error);
	bool restored =
		root && (saved_layout_read(app, root) ||
	                 state_file_damaged(&layout_file, "its tabs make no sense", &error));
	json_decref(root);
	if (!restored) {
		notice_error(app, &error);
		return;
	}
	struct saver *saver = app_state(app, &saver_feature);
	saver->app = app;
	saver->latest = saved_layout_write(app);
	scope_on_destroy(app_scope(app), release, saver);
}

bool saver_is_on(const struct app *app)
{
	const struct saver *saver = app_state(app, &saver_feature);
	return saver->latest;
}

/* Starts writing the layout, if it differs from what was last written. */
static void update(struct app *app)
{
	struct saver *saver = app_state(app, &saver_feature);
	if (!saver->latest || (router_is_dragging(app) && !app_is_leaving(app)))
		return;
	json_t *layout = saved_layout_write(app);
	saver->behind |= !json_equal(layout, saver->latest);
	json_decref(saver->latest);
	saver->latest = layout;
	if (saver->behind && !saver->writing)
		start_write(saver);
}

static void flush(struct app *app)
{
	const struct saver *saver = app_state(app, &saver_feature);
	while (saver->writing)
		loop_run_once(scope_loop(app_scope(app)));
	if (saver->error.kind != ERROR_NONE)
		buffer_printf(app_exit_summary(app), "The layout was not saved: %s\n",
		              saver->error.cause);
}

const struct feature saver_feature = {
	.state_size = sizeof(struct saver), .settled = update, .leaving = flush};
