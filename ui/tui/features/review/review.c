/* The review view's life: opening it, taking in new changes, and moving among its files. */
#include "tui/features/review/review.h"

#include <stdlib.h>
#include <sys/param.h>

#include "client/inventory/inventory.h"
#include "tui/core/subjects.h"
#include "tui/features/review/follower.h"
#include "tui/features/review/state.h"
#include "tui/features/session/open.h"

enum {
	/* A narrower pane is covered and not split, so that its program keeps a usable size. */
	SPLIT_FROM_COLS = 120
};

const struct file_change *review_file(const struct review *review)
{
	const struct file_changes *files = &review->changes.files;
	return review->file < files->count ? &files->items[review->file] : NULL;
}

static size_t cursor_line(const struct review *review)
{
	return review->row_count > 0 ? review->rows[review->cursor].line : 0;
}

const struct diff_line *review_line(const struct review *review)
{
	return review->reading || review->row_count == 0 ? NULL
	                                                 : &review->diff.lines[cursor_line(review)];
}

static bool starts_hunk(const struct review *review, size_t row)
{
	return review->rows[row].start == 0 &&
	       review->diff.lines[review->rows[row].line].sign == '@';
}

static bool starts_matching_line(const struct review *review, size_t row)
{
	size_t start = 0, end;
	return review->rows[row].start == 0 &&
	       pattern_find(review->pattern, diff_text_line(&review->diff, review->rows[row].line),
	                    &start, &end);
}

/* Moves the cursor to the first such row from `row` on, and brings it near the top. */
static bool find_row(struct review *review, size_t row, int step,
                     bool (*is_wanted)(const struct review *review, size_t row))
{
	for (; row < review->row_count; row += (size_t)step) {
		if (!is_wanted(review, row))
			continue;
		review->cursor = row;
		review->top = row - MIN(row, (size_t)review->diff_area.rows / 4);
		return true;
	}
	return false;
}

static void search_next_file(struct review *review, int step)
{
	size_t count = review->changes.files.count;
	if (review->files_to_search-- > 0)
		review_open_file(review, (review->file + count + (size_t)step) % count,
		                 step > 0 ? ARRIVE_AT_FIRST_MATCH : ARRIVE_AT_LAST_MATCH);
	else
		notice_show(review->view.app, TONE_WARNING, "No match in any file");
}

void review_go_to_match(struct review *review, int step)
{
	review->files_to_search = review->changes.files.count;
	if (review->reading)
		review->arrival = step > 0 ? ARRIVE_AT_FIRST_MATCH : ARRIVE_AT_LAST_MATCH;
	else if (!find_row(review, review->cursor + (size_t)step, step, starts_matching_line))
		search_next_file(review, step);
}

void review_go_to_hunk(struct review *review, int step)
{
	size_t next = review->file + (size_t)step;
	if (review->reading)
		review->arrival = step > 0 ? ARRIVE_AT_FIRST_HUNK : ARRIVE_AT_LAST_HUNK;
	else if (!find_row(review, review->cursor + (size_t)step, step, starts_hunk) &&
	         next < review->changes.files.count)
		review_open_file(review, next,
		                 step > 0 ? ARRIVE_AT_FIRST_HUNK : ARRIVE_AT_LAST_HUNK);
}

static const char *mode_name(unsigned mode)
{
	return mode == GIT_MODE_LINK      ? "a link"
	       : mode == GIT_MODE_PROGRAM ? "executable"
	                                  : "a file";
}

static void add_remarks(struct diff_text *diff, const struct file_change *file)
{
	bool is_renamed = file->kind == FILE_RENAMED;
	diff_text_add_remark(diff, "%s: %s%s%s%s", file->path, file_change_kind_name(file->kind),
	                     is_renamed ? " from " : "", is_renamed ? file->old_path : "",
	                     file->is_binary ? ", binary" : "");
	if (file->old_mode && file->new_mode && file->old_mode != file->new_mode)
		diff_text_add_remark(diff, "It was %s, and is now %s.", mode_name(file->old_mode),
		                     mode_name(file->new_mode));
	else if (file->new_mode == GIT_MODE_LINK ||
	         (!file->old_mode && file->new_mode == GIT_MODE_PROGRAM))
		diff_text_add_remark(diff, "It is %s.", mode_name(file->new_mode));
	if (file->runs_unasked)
		diff_text_add_remark(diff, "Tools may run this file without asking you.");
}

/* The sandbox's edits leave the old side's numbers alone, so those hold the cursor's place. */
static size_t same_place(const struct diff_text *before, size_t line, const struct diff_text *now)
{
	size_t number = before->count > 0 ? before->lines[line].old_number : 0, found = 0;
	while (found + 1 < now->count && now->lines[found].old_number < number)
		found++;
	for (; line > 0 && before->lines[line - 1].old_number == number; line--)
		found += found + 1 < now->count && now->lines[found + 1].old_number == number;
	return found;
}

static void arrive(struct review *review)
{
	enum review_arrival arrival = review->arrival;
	int step = arrival == ARRIVE_AT_LAST_HUNK || arrival == ARRIVE_AT_LAST_MATCH ? -1 : 1;
	size_t row = step > 0 ? 0 : review->row_count - 1;
	if (arrival == ARRIVE_AT_FIRST_HUNK || arrival == ARRIVE_AT_LAST_HUNK)
		find_row(review, row, step, starts_hunk);
	else if (arrival >= ARRIVE_AT_FIRST_MATCH &&
	         !find_row(review, row, step, starts_matching_line))
		search_next_file(review, step);
}

static void stop_reading(struct review *review)
{
	scope_destroy(review->reading);
	review->reading = NULL;
}

static void on_hunks(void *context, const struct error *error, const struct hunk *hunks,
                     size_t count)
{
	struct review *review = context;
	struct diff_text diff = {0};
	add_remarks(&diff, review_file(review));
	if (error)
		diff_text_add_remark(&diff, "It cannot be shown: %s", error->cause);
	else if (!diff_text_add_hunks(&diff, hunks, count))
		diff_text_add_remark(&diff, "Too large to show here: use \"dunemux diff\".");
	size_t line = review->arrival == ARRIVE_IN_PLACE
	                      ? same_place(&review->diff, cursor_line(review), &diff)
	                      : 0;
	diff_text_finish(&review->diff);
	review->diff = diff;
	stop_reading(review);
	review_lay_out(review, line);
	arrive(review);
	app_changed(review->view.app);
}

void review_open_file(struct review *review, size_t file, enum review_arrival arrival)
{
	stop_reading(review);
	review->file = file;
	review->arrival = arrival;
	if (!review_file(review)) {
		diff_text_finish(&review->diff);
		return;
	}
	struct change_selection selection = {
		review->view.subject.sandbox, review->changes.from, review->changes.to,
		(const char *const[]){review_file(review)->path, NULL}};
	review->reading = scope_create(review->view.scope);
	client_list_hunks(app_client(review->view.app), review->reading, &selection, on_hunks,
	                  review);
}

static bool is_same_change(const struct file_change *left, const struct file_change *right)
{
	return object_id_equals(&left->old_id, &right->old_id) &&
	       object_id_equals(&left->new_id, &right->new_id) &&
	       left->old_mode == right->old_mode && left->new_mode == right->new_mode &&
	       text_equals(left->old_path, right->old_path);
}

/* The same file stays chosen. If it has gone, the one in its place is. */
static void adopt(struct review *review, const struct changes *changes)
{
	const struct file_change *shown = review_file(review), *now = NULL;
	size_t file = MIN(review->file, MAX(changes->files.count, 1) - 1);
	for (size_t i = 0; shown && !now && i < changes->files.count; i++)
		if (text_equals(changes->files.items[i].path, shown->path))
			now = &changes->files.items[file = i];
	bool is_current = now && is_same_change(shown, now);
	bool is_list_resized = changes->files.count != review->changes.files.count;
	changes_finish(&review->changes);
	review->changes = changes_clone(changes);
	review->file = file;
	size_t line = cursor_line(review);
	if (!is_current)
		review_open_file(review, file,
		                 !now              ? ARRIVE_AT_TOP
		                 : review->reading ? review->arrival
		                                   : ARRIVE_IN_PLACE);
	if (is_list_resized)
		review_lay_out(review, line);
}

static void on_turn_listed(void *context, const struct error *error, const struct changes *changes)
{
	struct review *review = context;
	if (error)
		review->error = *error;
	else
		adopt(review, changes);
	app_changed(review->view.app);
}

static void follow(struct review *review)
{
	struct followed_changes followed =
		follower_get(review->view.app, &review->view.subject.sandbox, true);
	if (followed.version == review->version)
		return;
	review->version = followed.version;
	review->error = followed.error ? *followed.error : (struct error){0};
	if (followed.changes)
		adopt(review, followed.changes);
}

static void draw(struct view *view, bool focused)
{
	if (!review_of(view)->checkpoint)
		follow(review_of(view));
	review_draw(review_of(view), focused);
}

static void resized(struct view *view)
{
	review_lay_out(review_of(view), cursor_line(review_of(view)));
}

static void describe(struct view *view, struct view_label *label)
{
	label->mode = "changes";
	if (label->title.text[0])
		return;
	label->title = place_text(view->app, &view->subject.sandbox, NULL);
	const struct job *job =
		inventory_find_job(app_inventory(view->app), &review_of(view)->session);
	label->name = job ? job_label(job) : label->title;
}

static void release(void *context)
{
	struct review *review = context;
	changes_finish(&review->changes);
	diff_text_finish(&review->diff);
	pattern_release(review->pattern);
	free(review->rows);
}

static void save(struct view *view, json_t *object)
{
	const struct job_ref *session = &review_of(view)->session;
	json_object_set_new(object, "endpoint", json_lossy_string(session->sandbox.endpoint));
	json_object_set_new(object, "sandbox", json_lossy_string(session->sandbox.name));
	json_object_set_new(object, "session", json_lossy_string(session->id));
}

static struct view *restore(struct app *app, const json_t *object);

static const struct view_type review_type = {
	.draw = draw,
	.input = review_input,
	.resized = resized,
	.describe = describe,
	.hints = review_hints,
	.kind = "changes",
	.save = save,
	.restore = restore,
};

static struct review *create(struct app *app, const struct job_ref *session)
{
	struct review *review = view_create(app, &review_type, sizeof(*review));
	review->view.subject.sandbox = session->sandbox;
	review->session = *session;
	scope_on_destroy(review->view.scope, release, review);
	return review;
}

static struct view *restore(struct app *app, const json_t *object)
{
	const char *endpoint = json_get_string(object, "endpoint"),
		   *name = json_get_string(object, "sandbox"),
		   *id = json_get_string(object, "session");
	if (!endpoint || !name || !name[0] || !id)
		return NULL;
	struct sandbox_ref sandbox = sandbox_ref_make(endpoint, name);
	struct job_ref session = job_ref_make(&sandbox, JOB_SESSION, id);
	return &create(app, &session)->view;
}

struct view *review_create_for_turn(struct app *app, const struct job_ref *session, unsigned from,
                                    unsigned to)
{
	struct review *review = create(app, session);
	review->checkpoint = to;
	client_list_changes(app_client(app), review->view.scope,
	                    &(struct changes_request){session->sandbox, from, to}, on_turn_listed,
	                    review);
	return &review->view;
}

static bool follows(struct view *view, const struct sandbox_ref *sandbox)
{
	return view->type == &review_type && !review_of(view)->checkpoint &&
	       sandbox_ref_equals(&view->subject.sandbox, sandbox);
}

/* Gives the focus to a pane of this tab that follows the sandbox already. */
static bool focus_open_review(struct app *app, const struct job_ref *session)
{
	struct workspace *workspace = app_workspace(app);
	struct pane_list panes = layout_panes(workspace_tab(workspace)->layout);
	for (int i = 0; i < panes.count; i++) {
		struct view *view = view_top(workspace_view(workspace, panes.ids[i]));
		if (!follows(view, &session->sandbox))
			continue;
		if (session->id[0])
			review_of(view)->session = *session;
		workspace_focus(workspace, panes.ids[i]);
		return true;
	}
	return false;
}

static void show_changes(struct command_run *run)
{
	struct app *app = run->app;
	const struct job_ref *subject = &run->subject;
	int pane = workspace_find(app_workspace(app), subject);
	if (follows(app_focused_view(app), &subject->sandbox)) {
		view_close(app_focused_view(app));
		return;
	}
	follower_look_again(app, &subject->sandbox);
	if (pane == NO_PANE || app_opaque_overlay(app)) {
		app_add_overlay(app, &create(app, subject)->view);
		return;
	}
	struct view *below = workspace_view(app_workspace(app), pane);
	app_go_to_pane(app, pane);
	if (focus_open_review(app, &below->subject))
		return;
	struct view *view = &create(app, &below->subject)->view;
	if (below->area.cols >= SPLIT_FROM_COLS && !app_options(app)->bare)
		open_view(app, view, PLACE_BESIDE);
	else
		view_push(below, view);
}

static const struct command commands[] = {
	{"changes", "v", "Review what the sandbox has changed", show_changes, 0, NEEDS_SANDBOX,
         "changes", .synonyms = "diff apply revert git"},
};

static const struct command_table table = {"Changes", commands, COUNT_OF(commands)};

const struct feature review_feature = {.tables = {&table, &review_keys},
                                       .saved_view = &review_type};
