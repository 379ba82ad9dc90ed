/* What the review view does with a change: applies it, reverts it, or comments on it. */
#include <stdlib.h>
#include <sys/param.h>

#include "client/changes/merge.h"
#include "tui/core/subjects.h"
#include "tui/features/review/follower.h"
#include "tui/features/review/state.h"
#include "tui/features/session/session.h"

enum {
	MOST_NAMED = 8
};

/* What was on screen when the key was pressed. The view goes on changing beneath a dialog. */
struct chosen_change {
	struct change_selection selection;
	struct hunk_range hunk;
	const char *paths[2];
	const char *description; /* "one hunk of a.c" */
	size_t file_count;
	const char *folder;
	const char *running; /* the files that tools run unasked, as lines; or NULL */
	bool with_markers;
};

const char *review_obstacle(const struct review *review, bool applies)
{
	if (app_options(review->view.app)->read_only)
		return "This view is read-only";
	if (review->changes.is_shared)
		return "Read-only: the sandbox works in your own folder";
	if (applies && review->checkpoint)
		return "This is one turn: apply from the live changes";
	return NULL;
}

/* A line for each of the first few. A name may hold a line break, which must not pass for one. */
static const char *name_files(struct command_run *run, const struct strv *paths)
{
	const char *lines = "";
	for (size_t i = 0; i < MIN(paths->count, MOST_NAMED); i++) {
		char *path = text_printable(paths->items[i]);
		lines = run_format(run, "%s\n%s", lines, path);
		free(path);
	}
	return paths->count > MOST_NAMED
	               ? run_format(run, "%s\nand %zu more", lines, paths->count - MOST_NAMED)
	               : lines;
}

static const char *printable_path(struct command_run *run, const struct file_change *file)
{
	char *path = text_printable(file->path);
	scope_on_destroy(run->scope, free, path);
	return path;
}

/* A file that took a folder's place, or gave its own to one, brings that folder's files along. */
static void describe(struct command_run *run, const struct review *review,
                     struct chosen_change *chosen)
{
	struct file_changes files = {0};
	struct strv paths = {0}, running = {0};
	strv_extend(&paths, chosen->paths);
	changes_choose(&review->changes.files, &paths, &files);
	for (size_t i = 0; i < files.count; i++)
		if (files.items[i].runs_unasked)
			strv_push(&running, files.items[i].path);
	chosen->running = running.count > 0 ? name_files(run, &running) : NULL;
	chosen->file_count = files.count;
	chosen->description = files.count > 1 ? run_format(run, "%zu files", files.count)
	                                      : printable_path(run, review_file(review));
	file_changes_finish(&files);
	strv_finish(&paths);
	strv_finish(&running);
}

/* NULL, having said why, if there is nothing to choose. */
static struct chosen_change *choose(struct command_run *run, bool applies)
{
	if (run->state)
		return run->state;
	const struct review *review = review_of(run->view);
	const struct changes *changes = &review->changes;
	const struct diff_line *line = review_line(review);
	const char *obstacle = review_obstacle(review, applies);
	if (!obstacle && !review_file(review))
		obstacle = "There are no changes";
	else if (!obstacle && !line && run->variant != EXTENT_ALL)
		obstacle = "The file is still being read";
	if (obstacle) {
		run_refuse(run, "%s", obstacle);
		return NULL;
	}
	struct chosen_change *chosen = run->state = scope_alloc(run->scope, sizeof(*chosen));
	chosen->selection = (struct change_selection){review->view.subject.sandbox, changes->from,
	                                              changes->to, chosen->paths};
	chosen->folder = scope_strdup(run->scope, changes->folder);
	if (run->variant != EXTENT_ALL)
		chosen->paths[0] = scope_strdup(run->scope, review_file(review)->path);
	describe(run, review, chosen);
	if (run->variant == EXTENT_HUNK && line && chosen->file_count == 1 &&
	    review->diff.hunk_count > 0) {
		chosen->hunk = review->diff.hunks[line->hunk];
		chosen->selection.hunk = &chosen->hunk;
		chosen->description = run_format(run, "one hunk of %s", chosen->description);
	}
	return chosen;
}

static void start_applying(struct command_run *run);

static bool on_markers_accepted(struct modal *modal)
{
	((struct chosen_change *)modal->run->state)->with_markers = true;
	start_applying(modal->run);
	return true;
}

static void on_applied(void *context, const struct error *error, const struct merge_result *result)
{
	struct command_run *run = context;
	const struct chosen_change *chosen = run->state;
	follower_look_again(run->app, &chosen->selection.sandbox);
	if (!error && result->conflicts.count == 0) {
		notice_show(run->app, TONE_GOOD, "Applied %s", chosen->description);
	} else if (!error && chosen->with_markers) {
		const char *message = run_format(
			run,
			"A text file now has conflict markers, and any other is as it was:\n%s",
			name_files(run, &result->conflicts));
		run_open(run,
		         confirm_create(&(struct confirm_spec){"Settle these by hand", message}),
		         NULL);
	} else if (!error) {
		const char *message = run_format(
			run, "Nothing was applied, since you have changed these too:\n%s",
			name_files(run, &result->conflicts));
		run_open(run,
		         confirm_create(&(struct confirm_spec){
				 "Conflict", message, "Apply with markers", .dangerous = true}),
		         on_markers_accepted);
	}
	run_done(run, error);
}

static void start_applying(struct command_run *run)
{
	const struct chosen_change *chosen = run->state;
	client_apply_changes(app_client(run->app), run->scope, &chosen->selection,
	                     chosen->with_markers, on_applied, run_wait(run, NULL));
}

void review_apply(struct command_run *run)
{
	const struct chosen_change *chosen = choose(run, true);
	if (!chosen)
		return;
	struct confirm_spec question = {
		"Apply?",
		run_format(run, "This brings %s into %s.", chosen->description, chosen->folder),
		"Apply", .dangerous = chosen->running};
	if (chosen->running)
		question.message =
			run_format(run, "%s\n\nTools may run these without asking you:%s",
		                   question.message, chosen->running);
	if ((!chosen->running && chosen->file_count == 1) || run_confirm(run, &question))
		start_applying(run);
}

static void on_reverted(void *context, const struct error *error, const struct merge_result *result)
{
	struct command_run *run = context;
	const struct chosen_change *chosen = run->state;
	follower_look_again(run->app, &chosen->selection.sandbox);
	if (!error && result->conflicts.count == 0)
		notice_show(run->app, TONE_GOOD, "Reverted %s", chosen->description);
	else if (!error)
		run_refuse(run,
		           "Nothing was reverted, since the sandbox has changed these again:%s",
		           name_files(run, &result->conflicts));
	run_done(run, error);
}

void review_revert(struct command_run *run)
{
	const struct chosen_change *chosen = choose(run, false);
	if (!chosen)
		return;
	const char *message = run_format(
		run, "This undoes %s in the sandbox. A checkpoint keeps the files as they are.",
		chosen->description);
	if (run_confirm(run, &(struct confirm_spec){"Revert?", message, "Revert"}))
		client_revert_changes(app_client(run->app), run->scope, &chosen->selection,
		                      on_reverted, run_wait(run, NULL));
}

/* The one that the view was opened from; or else any of the sandbox's that has a pane. */
static struct view *find_session(const struct review *review)
{
	const struct workspace *workspace = app_workspace(review->view.app);
	struct view *found = NULL;
	for (size_t i = 0; i < workspace->pane_count; i++) {
		struct view *view = workspace->panes[i].view;
		if (view->type == &session_view_type && view->attachment &&
		    sandbox_ref_equals(&view->subject.sandbox, &review->session.sandbox) &&
		    (!found || job_ref_equals(&view->subject, &review->session)))
			found = view;
	}
	return found;
}

static const char *place_of_line(struct command_run *run, const struct review *review)
{
	const struct diff_line *line = review_line(review);
	const char *path = printable_path(run, review_file(review));
	if (line->sign == '!' || review_file(review)->kind == FILE_DELETED)
		return path;
	return run_format(run, "%s:%zu%s", path, line->new_number,
	                  line->sign == '-' ? " (a line that was removed)" : "");
}

/* It is pasted and never entered: the user may add more, and a shell would run it. */
void review_comment(struct command_run *run)
{
	const struct review *review = review_of(run->view);
	struct view *session = find_session(review);
	if (app_options(run->app)->read_only || !session) {
		run_refuse(run, session ? "This view is read-only"
		                        : "No session of this sandbox is open in a pane");
		return;
	}
	if (!run->state && !review_line(review))
		return;
	if (!run->state)
		run->state = scope_strdup(run->scope, place_of_line(run, review));
	const char *place = run->state;
	struct ref_text name = subject_text(run->app, &session->subject);
	const char *comment = run_ask(
		run, &(struct prompt_spec){run_format(run, "Comment for %s", name.text), place});
	if (!comment)
		return;
	notice_show(run->app, TONE_GOOD, "Typed into %s, where Enter sends it", name.text);
	view_paste(session,
	           span_of(run_format(run, "%s: %s%s", place, comment, comment[0] ? " " : "")));
}
