#include "tui/features/files/files_private.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/param.h>

#include "base/paths.h"
#include "base/units.h"
#include "base/width.h"
#include "client/core/client.h"

extern const struct feature files_feature;

enum {
	NAMED_IN_SUMMARY = 3,
	FILE_NAME_COLS = 20,
};

struct transfer_follower {
	struct list link;
	struct scope *scope;
	unsigned id;
	transfer_ended *ended;
	void *context;
};

static void release(void *context)
{
	struct files *files = context;
	transfer_queue_destroy(files->queue);
	free(files->local_folder);
}

struct files *files_of(const struct app *app)
{
	return app_state(app, &files_feature);
}

size_t files_unfinished(struct app *app)
{
	return MAX(transfer_queue_unfinished(files_of(app)->queue), (size_t)editor_is_busy(app));
}

static bool is_busy(struct app *app)
{
	return files_unfinished(app) > 0;
}

static void unfollow(void *context)
{
	struct transfer_follower *follower = context;
	list_remove(&follower->link);
}

void files_transfer(struct app *app, struct scope *scope, const struct place *source,
                    const struct place *destination, const struct transfer_options *options,
                    transfer_ended *ended, void *context)
{
	struct scope *own = scope_create(scope);
	struct transfer_follower *follower = scope_alloc(own, sizeof(*follower));
	*follower = (struct transfer_follower){.scope = own, .ended = ended, .context = context};
	follower->id = transfer_queue_add(files_of(app)->queue, source, destination, options);
	list_append(&files_of(app)->followers, &follower->link);
	scope_on_destroy(own, unfollow, follower);
	app_redraw(app);
}

static void tell_follower(struct files *files, const struct transfer_status *status)
{
	struct error error = status->error;
	if (status->state == TRANSFER_CANCELLED)
		error_set(&error, ERROR_CANCELLED, "the transfer was cancelled");
	LIST_FOR_EACH (struct transfer_follower, follower, &files->followers, link) {
		if (follower->id != status->id)
			continue;
		struct transfer_follower told = *follower;
		scope_destroy(follower->scope);
		told.ended(told.context, status->state == TRANSFER_DONE ? NULL : &error);
		return;
	}
}

struct place place_keep(struct scope *scope, const struct place *place)
{
	return (struct place){place->backend, scope_strdup(scope, place->sandbox),
	                      scope_strdup(scope, place->path)};
}

struct place place_within(struct scope *scope, const struct place *folder, const char *name)
{
	char *path = path_join(folder->path, name);
	struct place place =
		place_keep(scope, &(struct place){folder->backend, folder->sandbox, path});
	free(path);
	return place;
}

bool place_of_view(struct app *app, const struct sandbox_ref *sandbox, const struct view *view,
                   struct place *place)
{
	const char *directory = view_directory(view);
	struct error error;
	*place = (struct place){client_endpoint(app_client(app), sandbox->endpoint, &error),
	                        sandbox->name, directory ? directory : ""};
	if (!place->backend)
		notice_error(app, &error);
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

/* The queue's listener: it shows progress, and how each transfer ended. */
static void report(void *context, const struct transfer_status *status)
{
	struct app *app = context;
	app_redraw(app);
	if (status->state == TRANSFER_FAILED)
		notice_error(app, &status->error);
	else if (status->state == TRANSFER_CANCELLED)
		notice_show(app, TONE_WARNING, "Cancelled %s", status->name);
	else if (status->state == TRANSFER_DONE)
		notice_show(app, TONE_GOOD, "%s %s (%s)",
		            status->direction == TRANSFER_DOWNLOAD ? "Downloaded" : "Uploaded",
		            status->name, format_size(status->done_bytes).text);
	if (status->state == TRANSFER_WAITING || status->state == TRANSFER_RUNNING)
		return;
	browser_reload(app);
	tell_follower(files_of(app), status);
}

static void describe_transfer(const struct theme *theme, const struct transfer_status *status,
                              size_t others, struct status_text *out)
{
	struct short_text progress = format_size(status->done_bytes);
	if (status->total_known && status->total_bytes > 0)
		snprintf(progress.text, sizeof(progress.text), "%d%%",
		         (int)(100.0 * (double)status->done_bytes / (double)status->total_bytes));
	struct short_text more = {""};
	if (others > 0)
		snprintf(more.text, sizeof(more.text), " +%zu", others);
	struct span name = text_head(span_of(status->name), FILE_NAME_COLS);
	enum symbol arrow = status->direction == TRANSFER_DOWNLOAD ? SYMBOL_DOWN : SYMBOL_UP;
	out->style = theme->accent;
	snprintf(out->text, sizeof(out->text), "%s %.*s %s%s", theme_symbol(theme, arrow),
	         (int)name.length, name.data, progress.text, more.text);
	if (status->bytes_per_second > 0 && status->remaining_ms > 0)
		snprintf(out->extra, sizeof(out->extra), " %s/s, %s left",
		         format_size(status->bytes_per_second).text,
		         format_duration(status->remaining_ms).text);
}

static void describe_transfers(const struct view *view, struct status_text *out)
{
	const struct transfer_queue *queue = files_of(view->app)->queue;
	for (size_t i = 0; i < transfer_queue_count(queue); i++) {
		const struct transfer_status *status = transfer_queue_at(queue, i);
		if (status->state == TRANSFER_WAITING || status->state == TRANSFER_RUNNING) {
			describe_transfer(app_theme(view->app), status,
			                  transfer_queue_unfinished(queue) - 1, out);
			return;
		}
	}
}

static void cancel_all(struct command_run *run)
{
	struct transfer_queue *queue = files_of(run->app)->queue;
	if (transfer_queue_unfinished(queue) == 0)
		notice_show(run->app, TONE_PLAIN, "No transfer is under way");
	for (size_t i = 0; i < transfer_queue_count(queue); i++) {
		const struct transfer_status *status = transfer_queue_at(queue, i);
		if (status->state == TRANSFER_WAITING || status->state == TRANSFER_RUNNING)
			transfer_queue_cancel(queue, status->id);
	}
}

static void start(struct app *app)
{
	struct files *files = files_of(app);
	files->queue = transfer_queue_create(scope_loop(app_scope(app)), report, app);
	list_init(&files->followers);
	list_init(&files->edits);
	scope_on_destroy(app_scope(app), release, files);
}

static const struct command commands[] = {
	{"files", "f", "Browse, copy and edit files", browser_toggle, 0,
         NEEDS_WRITING | NEEDS_SANDBOX, "files"},
	{"upload", "u", "Upload to the sandbox", transfer_by_prompts, TRANSFER_UPLOAD,
         NEEDS_WRITING | NEEDS_SANDBOX, "upload", .operands = "[SOURCE [DESTINATION]]",
         .max_operands = 2},
	{"download", "g", "Download from the sandbox", transfer_by_prompts, TRANSFER_DOWNLOAD,
         NEEDS_WRITING | NEEDS_SANDBOX, "download", .operands = "[SOURCE [DESTINATION]]",
         .max_operands = 2},
	{"paste-picture", "i", "Upload the clipboard's picture, and type its path", paste_picture,
         0, NEEDS_WRITING | NEEDS_TERMINAL},
	{"transfers", "t", "Show the transfers, to cancel or retry them", queue_view_open},
	{"cancel-transfers", NULL, "Cancel the transfers under way", cancel_all},
};

static const struct command_table table = {"Files", commands, COUNT_OF(commands)};

const struct feature files_feature = {
	.tables = {&table, &browser_keys, &queue_keys},
	.status = {{"transfers", describe_transfers, 2}},
	.state_size = sizeof(struct files),
	.start = start,
	.take_paste = files_offer_drop,
	.is_busy = is_busy,
	.leaving = editor_list_drafts,
};
