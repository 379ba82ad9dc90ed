/* Uploading and downloading, with a prompt for each path that was not given. */
#include "tui/features/files/files_private.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "base/paths.h"
#include "client/transfer/completion.h"
#include "tui/core/subjects.h"

struct path_prompts {
	struct place remote;      /* its path is what the prompt for that side starts with */
	bool asks_remote;         /* in the prompt that is open */
	struct scope *completing; /* and the next: that prompt's look-up, if one is under way */
	const char *completed_directory;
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
	} else if (!remote) {
		char *expanded = path_expand_home(place.path);
		scope_on_destroy(run->scope, free, expanded);
		place.path = expanded;
	}
	return place;
}

/* The file of this machine that a download would replace, or NULL. The caller frees it. */
static char *replaced_file(const char *source, const char *destination)
{
	struct stat status;
	if (stat(destination, &status) != 0)
		return NULL;
	if (!S_ISDIR(status.st_mode))
		return xstrdup(destination);
	char *name = path_basename(source);
	char *path = path_join(destination, name);
	free(name);
	if (lstat(path, &status) != 0)
		xstrset(&path, NULL);
	return path;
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

static bool check_source(const struct place *source, struct error *error)
{
	struct stat status;
	if (!source->path[0])
		return error_set(error, ERROR_USAGE, "type a path; Tab completes it");
	if (!source->backend && stat(source->path, &status) != 0)
		return error_set_errno(error, errno, "cannot read %s", source->path);
	return true;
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
	struct error error;
	if (!source.path)
		return;
	if (!check_source(&source, &error)) {
		run_fail(run, &error);
		return;
	}
	struct place destination = ask_place(
		run, uploading,
		uploading
			? "Where in the sandbox? Empty is /workspace. A file of that name is replaced."
			: "Where on this machine? Empty is the current directory.");
	if (!destination.path)
		return;
	if (!destination.path[0])
		destination.path = ".";
	char *replaced = uploading ? NULL : replaced_file(source.path, destination.path);
	if (!replaced || run_confirm(run, &(struct confirm_spec){"Replace what is there?", replaced,
	                                                         "Replace", .dangerous = true}))
		transfer_queue_add(files_of(run->app)->queue, &source, &destination,
		                   &(struct transfer_options){.recursive = true});
	free(replaced);
}
