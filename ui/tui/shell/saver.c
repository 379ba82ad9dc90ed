#include "tui/shell/saver.h"

#include <stdio.h>
#include <stdlib.h>

#include "base/digest.h"
#include "loop/loop.h"
#include "loop/work.h"
#include "store/state_file.h"
#include "tui/core/app.h"
#include "tui/shell/router.h"
#include "tui/shell/saved_layout.h"

/* "layout.json", or for a project "layout-DIGEST.json". */
struct layout_name {
	char text[32];
};

struct saver {
	struct app *app;
	struct layout_name name;
	json_t *latest; /* NULL while nothing is to be saved */
	bool writing;
	bool behind;        /* `latest` is newer than what is being written */
	struct error error; /* of the last write */
};

struct write_job {
	struct layout_name name;
	json_t *layout;
	struct error error;
};

static void start_write(struct saver *saver);

static struct state_file layout_file(const struct layout_name *name)
{
	return (struct state_file){.name = name->text, .version = 1, .unlocked = true};
}

static struct layout_name choose_name(const struct tui_options *options)
{
	struct layout_name name = {"layout.json"};
	if (!options->project)
		return name;
	char checksum[CHECKSUM_SIZE];
	char *key = xasprintf("%s\n%s", options->project_sandbox.endpoint, options->project);
	digest_of(span_of(key), checksum);
	free(key);
	snprintf(name.text, sizeof(name.text), "layout-%.16s.json", checksum);
	return name;
}

static bool replace_layout(void *context, json_t *root, struct error *error)
{
	json_object_update(root, context);
	return true;
}

static void run_write(void *context, const struct work *work)
{
	struct write_job *job = context;
	struct state_file file = layout_file(&job->name);
	if (state_file_update(&file, replace_layout, job->layout, &job->error))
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
	job->name = saver->name;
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
	struct layout_name name = choose_name(app_options(app));
	struct state_file file = layout_file(&name);
	json_t *root = state_file_read(&file, &error);
	bool restored = root && (app_options(app)->project_is_new || saved_layout_read(app, root) ||
	                         state_file_damaged(&file, "its tabs make no sense", &error));
	json_decref(root);
	if (!restored) {
		notice_error(app, &error);
		return;
	}
	struct saver *saver = app_state(app, &saver_feature);
	saver->app = app;
	saver->name = name;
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
