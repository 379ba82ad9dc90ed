/* Editing a file in the user's own editor: see `editor_open`. */
#include "tui/features/files/files_private.h"

#include <fcntl.h>
#include <poll.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/paths.h"
#include "base/units.h"
#include "loop/child.h"
#include "tui/features/files/draft.h"

enum {
	MOST_EDITS = 16,
	STATUS_NOT_FOUND = 127,
};

struct file_edit {
	struct list link;
	struct app *app;
	struct scope *scope;
	struct place file;
	const char *name;
	unsigned mode;
	struct editor_draft *draft; /* NULL for a file of this machine */

	char base[CHECKSUM_SIZE];    /* what the sandbox has, as far as we know */
	char pending[CHECKSUM_SIZE]; /* of the snapshot */
	bool editing, syncing, saved_again;
	bool uploaded;
	bool overrides; /* the user has said to replace whatever is there */
	int lifeline;   /* a pipe that the editor and all that it starts hold open; or -1 */
	bool forked;    /* its command has returned, but the draft may still be open somewhere */
	bool idle;      /* and nothing is left to do until the next save */
	bool reported;  /* the user has been told how the editor's own run ended */
};

enum conflict_choice {
	CHOICE_KEEP,
	CHOICE_REPLACE,
};

static void sync_draft(struct file_edit *edit);

static const char *editor_command(void)
{
	static const char *const variables[] = {"VISUAL", "EDITOR"};
	for (size_t i = 0; i < COUNT_OF(variables); i++) {
		const char *command = getenv(variables[i]);
		if (command && *command)
			return command;
	}
	return "vi";
}

/*
 * Many editors hand the file to a window that was open already, and nothing shows when that closes
 * it. So the draft counts as closed only if the command left no process behind, and either is
 * known to run in the terminal or stayed until the user had saved.
 */
static bool may_still_be_open(const struct file_edit *edit)
{
	static const char *const in_terminal[] = {"vi", "vim", "nvim", "nano", "micro", "hx"};
	char *program = path_basename(editor_command());
	bool waits = edit->pending[0];
	for (size_t i = 0; i < COUNT_OF(in_terminal); i++)
		waits |= text_equals(program, in_terminal[i]);
	free(program);
	return !waits || poll(&(struct pollfd){edit->lifeline, POLLIN}, 1, 0) != 1;
}

static void finish(struct file_edit *edit)
{
	if (!edit->forked) {
		scope_destroy(edit->scope);
		return;
	}
	edit->idle = edit->reported = true;
	edit->uploaded = edit->overrides = false;
}

static void abandon(struct file_edit *edit, const struct error *error)
{
	if (edit->draft && edit->draft->keep)
		notice_show(edit->app, TONE_DANGER,
		            "%s was not uploaded: %s\nYour version is in %s", edit->name,
		            error->cause, edit->draft->path);
	else
		notice_error(edit->app, error);
	finish(edit);
}

/* The watch may notice a save after it was uploaded, which is no cause to say "unchanged". */
static void conclude(struct file_edit *edit)
{
	if (edit->uploaded)
		notice_show(edit->app, TONE_GOOD, "Saved %s in %s", edit->name, edit->file.sandbox);
	else if (!edit->reported)
		notice_show(edit->app, TONE_PLAIN, "%s is unchanged%s", edit->name,
		            edit->forked ? "; a later save is still uploaded" : "");
	edit->draft->keep = edit->forked;
	finish(edit);
}

static bool on_conflict_answered(struct modal *modal)
{
	struct file_edit *edit = modal->context;
	edit->overrides = menu_choice(modal->dialog) == CHOICE_REPLACE;
	return true;
}

static void settle_conflict(void *context)
{
	struct file_edit *edit = context;
	struct error error;
	error_set(&error, ERROR_CONFLICT, "it changed in the sandbox meanwhile");
	if (edit->overrides)
		sync_draft(edit);
	else
		abandon(edit, &error);
}

/* However the question ends. Deferred, so that nothing follows if the app is ending too. */
static void on_question_closed(void *context)
{
	struct file_edit *edit = context;
	loop_defer(edit->scope, settle_conflict, edit);
}

static void ask_about_conflict(struct file_edit *edit)
{
	static const struct menu_item choices[] = {
		[CHOICE_KEEP] = {"Leave the sandbox's", "yours stays on this machine", 'l'},
		[CHOICE_REPLACE] = {"Replace it with yours", NULL, 'r'},
	};
	char *message = xasprintf("%s changed in %s while you were editing it.", edit->name,
	                          edit->file.sandbox);
	struct menu_spec menu = {"Changed meanwhile", message, choices, COUNT_OF(choices)};
	struct modal *modal = modal_open(edit->app, app_scope(edit->app), menu_create(&menu),
	                                 on_conflict_answered);
	modal->context = edit;
	scope_on_destroy(modal->scope, on_question_closed, edit);
	free(message);
}

/* While the editor has the screen nothing can be said or asked: the last round, after it, does. */
static void end_round(struct file_edit *edit, const struct error *error, bool conflict)
{
	edit->syncing = false;
	if (!edit->saved_again && !edit->editing)
		edit->forked |= may_still_be_open(edit);
	if (edit->saved_again)
		sync_draft(edit);
	else if (edit->editing)
		return;
	else if (conflict)
		ask_about_conflict(edit);
	else if (error)
		abandon(edit, error);
	else
		conclude(edit);
}

static void on_uploaded(void *context, const struct error *error)
{
	struct file_edit *edit = context;
	if (!error) {
		memcpy(edit->base, edit->pending, sizeof(edit->base));
		edit->uploaded = true;
	}
	end_round(edit, error, error && error->kind == ERROR_CONFLICT && !edit->overrides);
}

static void on_written(void *context, const struct error *error)
{
	struct file_edit *edit = context;
	if (!error)
		edit->mode = draft_snapshot_mode(edit->mode);
	on_uploaded(edit, error);
}

/* The sandbox compares once more, since its file may change while ours is on its way. */
static void upload(struct file_edit *edit)
{
	struct entry base = {.type = ENTRY_FILE, .mode = edit->mode};
	memcpy(base.checksum, edit->base, CHECKSUM_SIZE);
	struct transfer_options options = {.replaces = fingerprint_of(&base)};
	files_transfer(edit->app, edit->scope, &(struct place){.path = edit->draft->snapshot},
	               &edit->file, edit->overrides ? NULL : &options, on_written, edit);
}

static void on_remote_checked(void *context, const struct error *error, const char *checksum)
{
	struct file_edit *edit = context;
	const char *found = error ? "" : checksum;
	if (error && error->kind != ERROR_NOT_FOUND)
		end_round(edit, error, false);
	else if (text_equals(found, edit->pending))
		on_uploaded(edit, NULL);
	else if (!text_equals(found, edit->base) && !edit->overrides)
		end_round(edit, NULL, true);
	else
		upload(edit);
}

static void on_snapshot(void *context, const struct error *error, const char *checksum)
{
	struct file_edit *edit = context;
	if (error || text_equals(checksum, edit->base)) {
		end_round(edit, error, false);
		return;
	}
	memcpy(edit->pending, checksum, sizeof(edit->pending));
	place_checksum(edit->scope, &edit->file, on_remote_checked, edit);
}

static void sync_draft(struct file_edit *edit)
{
	edit->idle = false;
	edit->saved_again = edit->syncing;
	if (edit->syncing)
		return;
	edit->syncing = true;
	draft_take_snapshot(edit->draft, edit->mode, on_snapshot, edit);
}

static void on_saved(void *context)
{
	struct file_edit *edit = context;
	if (edit->editing || edit->syncing || edit->idle)
		sync_draft(edit);
}

static void on_editor_ended(void *context, const struct error *error,
                            const struct child_result *result)
{
	struct file_edit *edit = context;
	edit->editing = false;
	tty_reclaim(app_tty(edit->app));
	if (error || (result->exit_code == STATUS_NOT_FOUND && !edit->pending[0])) {
		notice_show(edit->app, TONE_DANGER, "Cannot run \"%s\": set EDITOR to your editor",
		            editor_command());
		if (edit->draft)
			edit->draft->keep = false;
	} else if (edit->draft) {
		sync_draft(edit);
		return;
	}
	browser_reload(edit->app);
	scope_destroy(edit->scope);
}

static void run_editor(struct file_edit *edit, const char *path)
{
	/* The variable is the user's own shell text, as it is for git. The path is an argument. */
	char *script = xasprintf("exec %s \"$1\"", editor_command());
	const char *const argv[] = {"sh", "-c", script, "sh", path, NULL};
	edit->editing = true;
	int ends[2] = {-1, -1};
	if (pipe(ends) == 0)
		fcntl(ends[0], F_SETFD, FD_CLOEXEC);
	edit->lifeline = ends[0];
	tty_lend(app_tty(edit->app));
	child_run(edit->scope, &(struct child_request){argv, .streams = CHILD_INHERITED},
	          on_editor_ended, edit);
	close(ends[1]);
	free(script);
}

static void on_base_known(void *context, const struct error *error, const char *checksum)
{
	struct file_edit *edit = context;
	if (error) {
		abandon(edit, error);
		return;
	}
	/* The terminal is not taken from someone who has gone on to other work. */
	if (!files_of(edit->app)->browser) {
		scope_destroy(edit->scope);
		return;
	}
	memcpy(edit->base, checksum, sizeof(edit->base));
	edit->draft->keep = true;
	run_editor(edit, edit->draft->path);
}

static void on_downloaded(void *context, const struct error *error)
{
	struct file_edit *edit = context;
	if (error)
		abandon(edit, error);
	else
		draft_take_snapshot(edit->draft, edit->mode, on_base_known, edit);
}

static void on_draft_ready(void *context, const struct error *error)
{
	struct file_edit *edit = context;
	if (error)
		abandon(edit, error);
	else
		files_transfer(edit->app, edit->scope, &edit->file,
		               &(struct place){.path = edit->draft->path}, NULL, on_downloaded,
		               edit);
}

static bool check_editable(const struct file_edit *edit, const struct entry *file,
                           struct error *error)
{
	if (file->type != ENTRY_FILE)
		return error_set(error, ERROR_USAGE, "%s is not a regular file", edit->name);
	if (!edit->file.backend || file->size <= DRAFT_MAX_SIZE)
		return true;
	error_set(error, ERROR_LIMIT, "%s is too large to edit from here (%s)", edit->name,
	          format_size(file->size).text);
	return error_advise(error, "copy it to this machine instead");
}

static void on_file_seen(void *context, const struct error *error, const struct entry *file)
{
	struct file_edit *edit = context;
	struct error problem;
	if (error || !check_editable(edit, file, &problem)) {
		abandon(edit, error ? error : &problem);
	} else if (!edit->file.backend) {
		run_editor(edit, edit->file.path);
	} else {
		edit->mode = file->mode;
		edit->draft = draft_create(edit->scope, edit->name, on_draft_ready, on_saved, edit);
	}
}

static void release(void *context)
{
	struct file_edit *edit = context;
	list_remove(&edit->link);
	close(edit->lifeline);
}

bool editor_is_busy(const struct app *app)
{
	LIST_FOR_EACH (struct file_edit, edit, &files_of(app)->edits, link) {
		if (!edit->idle)
			return true;
	}
	return false;
}

void editor_list_drafts(struct app *app)
{
	LIST_FOR_EACH (struct file_edit, edit, &files_of(app)->edits, link) {
		if (edit->draft && edit->draft->keep)
			buffer_printf(
				app_exit_summary(app), "%s. It is in %s\n",
				edit->idle ? "A file that may still be open is no longer uploaded"
					   : "Your edit may not have been uploaded",
				edit->draft->path);
	}
}

void editor_open(struct app *app, const struct place *file)
{
	if (editor_is_busy(app)) {
		notice_show(app, TONE_WARNING,
		            "Another file is still on its way: try again in a moment");
		return;
	}
	if (list_count(&files_of(app)->edits) == MOST_EDITS) {
		struct file_edit *oldest =
			CONTAINER_OF(files_of(app)->edits.next, struct file_edit, link);
		notice_show(app, TONE_WARNING, "Saves to %s are no longer uploaded",
		            oldest->draft->path);
		scope_destroy(oldest->scope);
	}
	struct scope *scope = scope_create(app_scope(app));
	struct file_edit *edit = scope_alloc(scope, sizeof(*edit));
	char *name = path_basename(file->path);
	*edit = (struct file_edit){
		{0},           app, scope, place_keep(scope, file), scope_strdup(scope, name),
		.lifeline = -1};
	free(name);
	list_append(&files_of(app)->edits, &edit->link);
	scope_on_destroy(scope, release, edit);
	place_stat(scope, &edit->file, on_file_seen, edit);
}
