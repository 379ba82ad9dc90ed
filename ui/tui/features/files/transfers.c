#include "tui/features/files/transfers.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "base/paths.h"
#include "base/units.h"
#include "client/core/client.h"
#include "client/transfer/completion.h"
#include "loop/scope.h"
#include "tui/core/app.h"
#include "tui/core/groups.h"
#include "tui/core/modal.h"
#include "tui/core/subjects.h"
#include "tui/features/files/browser.h"
#include "tui/features/files/files.h"
#include "tui/features/files/queue_view.h"

/* The answers so far. Each dialog has its own copy, in its scope. */
struct plan {
	enum transfer_direction direction;
	struct backend *backend;
	struct sandbox_ref sandbox;
	const char *remote_directory;     /* as a prompt starts with it: "" or ending in "/" */
	const char *source, *destination; /* NULL until answered */

	struct scope *completing; /* and the next: the look-up under way, if any */
	const char *completed_directory;
};

static struct place place_of(const struct plan *plan, bool is_source, const char *path)
{
	bool remote = is_source == (plan->direction == TRANSFER_DOWNLOAD);
	return remote ? (struct place){plan->backend, plan->sandbox.name, path}
	              : (struct place){.path = path};
}

static void on_completions(void *context, const struct error *error, const struct strv *paths)
{
	struct modal *modal = context;
	const struct plan *plan = modal->context;
	app_redraw(modal->app);
	if (error) {
		modal_refuse(modal, error);
		return;
	}
	struct strv names = {0};
	size_t skipped = strlen(plan->completed_directory);
	for (size_t i = 0; i < paths->count; i++)
		strv_push(&names, span_after(span_of(paths->items[i]), skipped).data);
	prompt_offer_names(modal->dialog, plan->completed_directory, &names);
	strv_finish(&names);
}

static void complete(void *context, const char *directory)
{
	struct modal *modal = context;
	struct plan *plan = modal->context;
	scope_destroy(plan->completing);
	plan->completing = scope_create(modal->scope);
	plan->completed_directory = scope_strdup(plan->completing, directory);
	struct place begun = place_of(plan, !plan->source, prompt_text(modal->dialog));
	complete_path(plan->completing, &begun, on_completions, modal);
}

/* The caller sets its dialog. */
static struct modal *open_step(struct app *app, const struct plan *plan, modal_accepted *accepted)
{
	struct modal *modal = modal_open(app, NULL, accepted);
	struct plan *copy = scope_alloc(modal->scope, sizeof(*copy));
	*copy = (struct plan){plan->direction, plan->backend, plan->sandbox};
	copy->remote_directory = scope_strdup(modal->scope, plan->remote_directory);
	copy->source = scope_strdup(modal->scope, plan->source);
	copy->destination = scope_strdup(modal->scope, plan->destination);
	modal->context = copy;
	return modal;
}

static void ask_path(struct app *app, const struct plan *plan, const char *message,
                     modal_accepted *accepted)
{
	bool uploading = plan->direction == TRANSFER_UPLOAD;
	bool remote = place_of(plan, !plan->source, "").backend;
	char *title = xasprintf("%s %s", uploading ? "Upload to" : "Download from",
	                        place_text(app, &plan->sandbox, NULL).text);
	struct modal *modal = open_step(app, plan, accepted);
	modal->dialog = prompt_create(&(struct prompt_spec){
		.title = title,
		.message = message,
		.initial = remote ? plan->remote_directory : NULL,
		.list_directory = complete,
		.context = modal,
	});
	free(title);
}

static void enqueue(struct app *app, const struct plan *plan)
{
	struct place source = place_of(plan, true, plan->source);
	struct place destination = place_of(plan, false, plan->destination);
	transfer_queue_add(app->transfers, &source, &destination,
	                   &(struct transfer_options){.recursive = true});
}

static bool on_replace_confirmed(struct modal *modal)
{
	enqueue(modal->app, modal->context);
	return true;
}

/* The file of this machine that a download would replace, or NULL. The caller frees it. */
static char *replaced_file(const struct plan *plan)
{
	struct stat status;
	if (plan->direction != TRANSFER_DOWNLOAD || stat(plan->destination, &status) != 0)
		return NULL;
	if (!S_ISDIR(status.st_mode))
		return xstrdup(plan->destination);
	char *name = path_basename(plan->source);
	char *path = path_join(plan->destination, name);
	free(name);
	if (lstat(path, &status) != 0)
		xstrset(&path, NULL);
	return path;
}

/* What the prompt holds, as a path on that side. The caller frees it. */
static char *answer(struct modal *modal)
{
	const struct plan *plan = modal->context;
	const char *text = prompt_text(modal->dialog);
	if (!text[0])
		return xstrdup(".");
	return place_of(plan, !plan->source, "").backend ? xstrdup(text) : path_expand_home(text);
}

static bool on_destination(struct modal *modal)
{
	struct plan plan = *(struct plan *)modal->context;
	char *destination = answer(modal);
	plan.destination = destination;
	char *replaced = replaced_file(&plan);
	if (replaced) {
		struct confirm_spec question = {"Replace what is there?", replaced, "Replace",
		                                .dangerous = true};
		open_step(modal->app, &plan, on_replace_confirmed)->dialog =
			confirm_create(&question);
	} else {
		enqueue(modal->app, &plan);
	}
	free(replaced);
	free(destination);
	return true;
}

static bool check_source(const struct plan *plan, const char *typed, struct error *error)
{
	struct stat status;
	if (!typed[0])
		return error_set(error, ERROR_USAGE, "type a path; Tab completes it");
	if (plan->direction == TRANSFER_UPLOAD && stat(plan->source, &status) != 0)
		return error_set_errno(error, errno, "cannot read %s", plan->source);
	return true;
}

static bool on_source(struct modal *modal)
{
	struct plan plan = *(struct plan *)modal->context;
	char *source = answer(modal);
	plan.source = source;
	struct error error;
	bool usable = check_source(&plan, prompt_text(modal->dialog), &error) ||
	              modal_refuse(modal, &error);
	if (usable)
		ask_path(modal->app, &plan,
		         plan.direction == TRANSFER_UPLOAD
		                 ? "Where in the sandbox? Empty is /workspace. A file of that name "
		                   "is replaced."
		                 : "Where on this machine? Empty is the current directory.",
		         on_destination);
	free(source);
	return usable;
}

/* Where the session is working, relative to /workspace if it is in there. The caller frees it. */
static char *working_directory(const struct view *view)
{
	const char *path = view_directory(view);
	if (!path || text_equals(path, "/workspace"))
		return xstrdup("");
	if (span_starts_with(span_of(path), "/workspace/"))
		path += strlen("/workspace/");
	return path_join(path, "");
}

static void begin(struct app *app, int direction)
{
	const struct view *view = app_subject_view(app);
	struct error error;
	struct plan plan = {direction, .sandbox = view->subject.sandbox};
	plan.backend = client_endpoint(app->client, plan.sandbox.endpoint, &error);
	if (!plan.backend) {
		notice_error(app, &error);
		return;
	}
	char *directory = working_directory(view);
	plan.remote_directory = directory;
	ask_path(app, &plan,
	         direction == TRANSFER_UPLOAD ? "Which file or folder of this machine?"
	                                      : "Which file or folder, from /workspace?",
	         on_source);
	free(directory);
}

static void cancel_all(struct app *app, int unused)
{
	if (transfer_queue_unfinished(app->transfers) == 0)
		notice_show(app, TONE_PLAIN, "No transfer is under way");
	for (size_t i = 0; i < transfer_queue_count(app->transfers); i++) {
		const struct transfer_status *status = transfer_queue_at(app->transfers, i);
		if (status->state == TRANSFER_WAITING || status->state == TRANSFER_RUNNING)
			transfer_queue_cancel(app->transfers, status->id);
	}
}

void transfers_report(void *context, const struct transfer_status *status)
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
	files_report(app->files, status);
}

static void browse(struct app *app, int unused)
{
	browser_open(app);
}

static void show_queue(struct app *app, int unused)
{
	queue_view_open(app);
}

static const struct action actions[] = {
	{"files", "f", "Browse, copy and edit files", browse, 0, NEEDS_WRITING | NEEDS_SANDBOX,
         "files"},
	{"upload", "u", "Upload to the sandbox", begin, TRANSFER_UPLOAD,
         NEEDS_WRITING | NEEDS_SANDBOX, "upload"},
	{"download", "g", "Download from the sandbox", begin, TRANSFER_DOWNLOAD,
         NEEDS_WRITING | NEEDS_SANDBOX, "download"},
	{"transfers", "t", "Show the transfers, to cancel or retry them", show_queue},
	{"cancel-transfers", "", "Cancel the transfers under way", cancel_all},
};

const struct action_group transfer_actions = {"Files", actions, COUNT_OF(actions)};
