/* Uploading and downloading, with a prompt for each path that was not given. */
#include "tui/features/files/side.h"

#include <stdlib.h>

#include "base/paths.h"
#include "client/transfer/completion.h"
#include "tui/core/subjects.h"

struct path_prompts {
	struct place remote;      /* its path is what the prompt for that side starts with */
	bool asks_remote;         /* in the prompt that is open */
	struct scope *completing; /* and the next: that prompt's look-up, if one is under way */
	const char *completed_directory;

	struct place source, destination; /* once both are known */
	const char *replaced;             /* the path of this machine that a download may replace */
};

static void on_completions(void *context, const struct error *error, const struct strv *paths)
{
	struct modal *modal = context;
	const struct path_prompts *prompts = modal->run->state;
	app_redraw(modal->app);
	if (error) {
		modal_refuse(modal, error);
		return;
	}
	struct strv names = {0};
	size_t skipped = strlen(prompts->completed_directory);
	for (size_t i = 0; i < paths->count; i++)
		strv_push(&names, span_after(span_of(paths->items[i]), skipped).data);
	prompt_offer_names(modal->dialog, prompts->completed_directory, &names);
	strv_finish(&names);
}

static void complete(void *context, const char *directory)
{
	const struct command_run *run = context;
	struct modal *modal = modal_top(run->app);
	struct path_prompts *prompts = run->state;
	scope_destroy(prompts->completing);
	prompts->completing = scope_create(modal->scope);
	prompts->completed_directory = scope_strdup(prompts->completing, directory);
	struct place begun = prompts->asks_remote ? prompts->remote : (struct place){0};
	begun.path = prompt_text(modal->dialog);
	complete_path(prompts->completing, &begun, on_completions, modal);
}

/* The next operand, as a place on that side. Its path is NULL while it is being asked for. */
static struct place ask_place(struct command_run *run, bool remote, const char *message)
{
	struct path_prompts *prompts = run->state;
	const char *title = run_format(
		run, "%s %s", run->variant == TRANSFER_UPLOAD ? "Upload to" : "Download from",
		place_text(run->app, &run->subject.sandbox, NULL).text);
	struct place place = remote ? prompts->remote : (struct place){0};
	place.path =
		run_ask(run, &(struct prompt_spec){title, message, place.path,
	                                           .list_directory = complete, .context = run});
	if (!place.path) {
		prompts->asks_remote = remote;
		prompts->completing = NULL;
	} else if (!remote && (place.path[0] || run->variant == TRANSFER_DOWNLOAD)) {
		place.path = run_local_path(run, place.path[0] ? place.path : ".");
	}
	return place;
}

/* Where the session is working, as "" or ending in "/", and relative to /workspace if it is in
 * there. */
static char *working_directory(const struct view *view)
{
	const char *path = view_directory(view);
	if (!path || text_equals(path, "/workspace"))
		return xstrdup("");
	if (span_starts_with(span_of(path), "/workspace/"))
		path += strlen("/workspace/");
	return path_join(path, "");
}

static void on_source_seen(void *context, const struct error *error, const struct entry *file)
{
	struct modal *modal = context;
	struct error missing = {ERROR_NOT_FOUND, "No such file or folder on this machine"};
	if ((error || file->type == ENTRY_MISSING) && modal == modal_top(modal->app))
		run_ask_again(modal, error ? error : &missing);
}

static void enqueue(struct command_run *run)
{
	const struct path_prompts *prompts = run->state;
	transfer_queue_add(files_of(run->app)->queue, &prompts->source, &prompts->destination,
	                   &(struct transfer_options){.recursive = true, .expands_home = true});
}

/* If the destination is a folder, what matters is the source's name in there. */
static void on_destination_seen(void *context, const struct error *error, const struct entry *file)
{
	struct command_run *run = context;
	struct path_prompts *prompts = run->state;
	if (!error && entry_is_folder(file) && prompts->replaced == prompts->destination.path) {
		char *name = path_basename(prompts->source.path);
		struct place inside = place_within(run->scope, &prompts->destination, name);
		free(name);
		prompts->replaced = inside.path;
		place_stat(run->scope, &inside, on_destination_seen, run);
		return;
	}
	if (error || file->type == ENTRY_MISSING ||
	    run_confirm(run, &(struct confirm_spec){"Replace what is there?", prompts->replaced,
	                                            "Replace", .dangerous = true}))
		enqueue(run);
	run_done(run, NULL);
}

void transfer_by_prompts(struct command_run *run)
{
	bool uploading = run->variant == TRANSFER_UPLOAD;
	struct backend *backend = run_endpoint(run, run->subject.sandbox.endpoint);
	if (!backend)
		return;
	char *directory = working_directory(run->view);
	scope_on_destroy(run->scope, free, directory);
	run_keep(run, &(struct path_prompts){{backend, run->subject.sandbox.name, directory}},
	         sizeof(struct path_prompts));

	struct place source = ask_place(run, !uploading,
	                                uploading ? "Which file or folder of this machine?"
	                                          : "Which file or folder, from /workspace?");
	if (source.path && !source.path[0])
		run_refuse(run, "type a path; Tab completes it");
	if (!source.path || !source.path[0])
		return;
	struct place destination = ask_place(
		run, uploading,
		uploading
			? "Where in the sandbox? Empty is /workspace. A file of that name is replaced."
			: "Where on this machine? Empty is the current directory.");
	if (!destination.path && uploading)
		place_stat(modal_top(run->app)->scope, &source, on_source_seen,
		           modal_top(run->app));
	if (!destination.path)
		return;
	struct path_prompts *prompts = run->state;
	prompts->replaced = destination.path = destination.path[0] ? destination.path : ".";
	prompts->source = source;
	prompts->destination = destination;
	if (uploading || run->confirmed)
		enqueue(run);
	else
		place_stat(run->scope, &destination, on_destination_seen, run_wait(run, NULL));
}
