#include <stdio.h>
#include <stdlib.h>

#include "base/paths.h"
#include "client/core/client.h"
#include "client/inventory/inventory.h"
#include "tui/core/app.h"
#include "tui/core/marks.h"
#include "tui/core/pacer.h"
#include "tui/features/attention/attention.h"
#include "tui/features/copy/scrollback.h"
#include "tui/features/session/open.h"
#include "tui/features/session/session_state.h"
#include "tui/features/yield/yield.h"

enum {
	FALLBACK_COLS = 80,
	FALLBACK_ROWS = 24,
	FRAME_AFTER_ECHO_MS = 2,
};

const struct stream_status *session_status(const struct session *session)
{
	return view_stream_status(&session->view);
}

bool session_is_read_only(const struct session *session)
{
	return app_options(session->view.app)->read_only || session->watching ||
	       session->view.subject.kind == JOB_PROCESS;
}

const struct job *session_repeatable_job(const struct session *session)
{
	const struct view *view = &session->view;
	const struct job *job = inventory_find_job(app_inventory(view->app), &view->subject);
	return job && job->from_record && job->kind == JOB_SESSION && job->command.count > 0 ? job
	                                                                                     : NULL;
}

/* As in tmux, leaving a shell or an editor closes its pane. Any other output may be wanted. */
static bool user_ended_it(const struct session *session)
{
	const struct stream_status *status = session_status(session);
	return status->state == STREAM_EXITED && session->was_typed_in && !status->exit.signal &&
	       (session->is_shell || (session->was_full_screen && status->exit.code == 0));
}

static void close_with_job(struct view *view)
{
	struct app *app = view->app;
	if (app_workspace(app)->pane_count == 1 && view == workspace_focused(app_workspace(app)) &&
	    !app_screen(app)->overlay && !app_is_busy(app)) {
		buffer_printf(app_exit_summary(app), "%s has ended.\n",
		              view_describe(view).title.text);
		app_leave(app);
	}
	view_close(view);
}

/* The user waits for a session's first output, as for an echo. */
static void hurry_first_output(struct session *session)
{
	if (session->has_output)
		return;
	struct terminal_cursor cursor =
		terminal_cursor(attachment_terminal(session->view.attachment));
	session->has_output = cursor.row > 0 || cursor.col > 0 || session->was_full_screen;
	if (session->has_output && session->view.visible)
		pacer_hurry(app_pacer(session->view.app));
}

/*
 * The answer to a key may come behind other output, as the prompt does after Ctrl-C. So frames are
 * short just after a key, and each adds at most a quarter to the time that the user has waited.
 */
static void hurry_answer(struct session *session)
{
	struct app *app = session->view.app;
	if (session->echo_frames > 0) {
		session->echo_frames--;
		pacer_hurry(app_pacer(app));
	} else if (session->typed_ms != 0) {
		pacer_shorten_frame(app_pacer(app), (app_now(app) - session->typed_ms) / 4);
	}
}

static void note_change(struct session *session)
{
	struct view *view = &session->view;
	session->was_live |= session_status(session)->state == STREAM_LIVE;
	session->was_full_screen |=
		terminal_modes(attachment_terminal(view->attachment))->alternate_screen;
	const struct attention *attention = attachment_attention(view->attachment);
	if (attention->state != session->attention || attention->stuck != session->stuck)
		app_redraw(view->app);
	session->attention = attention->state;
	session->stuck = attention->stuck;
	session_report_focus(session);
	if (user_ended_it(session) && !view->closed)
		close_with_job(view);
	hurry_first_output(session);
}

static void redraw(struct session *session)
{
	if (session->view.visible)
		hurry_answer(session);
	view_redraw(&session->view);
}

static void on_changed(void *context)
{
	note_change(context);
	redraw(context);
}

/* One row costs a fraction of a frame. The frame follows, for anything else that has changed. */
static void on_echoed(void *context)
{
	struct session *session = context;
	note_change(session);
	if (session->echo_frames > 0 && session_paint_cursor_row(session)) {
		session->echo_frames--;
		pacer_request_in(app_pacer(session->view.app), FRAME_AFTER_ECHO_MS);
	} else {
		redraw(session);
	}
}

static void on_notice(void *context, enum stream_notice notice)
{
	struct view *view = context;
	notice_show(view->app, TONE_DANGER, "%s: %s", view_describe(view).title.text,
	            stream_notice_text(notice));
}

static void on_synchronizing(void *context)
{
	session_keep_whole_frame(context);
}

static void on_bell(void *context)
{
	struct view *view = context;
	if (!yield_take_back(view))
		tty_bell(app_tty(view->app));
}

static void on_alert(void *context, const struct attention *attention)
{
	struct view *view = context;
	bool is_replay = session_repeatable_job(session_of(view)) != NULL;
	if (!view_attention(view).by_agent && !is_replay)
		attention_announce(view->app, &view->subject, attention);
}

static void on_clipboard(void *context, struct span bytes)
{
	struct view *view = context;
	clipboard_write_for(view, bytes);
}

static const struct attachment_callbacks callbacks = {
	.changed = on_changed,
	.echoed = on_echoed,
	.notice = on_notice,
	.synchronizing = on_synchronizing,
	.bell = on_bell,
	.clipboard = on_clipboard,
	.alert = on_alert,
};

static const struct attachment_callbacks watcher_callbacks = {
	.changed = on_changed,
	.synchronizing = on_synchronizing,
	.alert = on_alert,
};

bool job_runs_a_shell(const struct job *job)
{
	static const char *const shells[] = {"sh",  "ash", "bash", "dash", "fish",
	                                     "ksh", "nu",  "tcsh", "zsh"};
	for (size_t i = 1; i < job->command.count; i++) {
		if (job->command.items[i][0] != '-')
			return false;
	}
	char *program = path_basename(strv_items(&job->command)[0] ? job->command.items[0] : "sh");
	bool found = false;
	for (size_t i = 0; i < COUNT_OF(shells); i++)
		found |= text_equals(program, shells[i]);
	free(program);
	return found;
}

static void learn(struct session *session, const struct job *job)
{
	if (!job)
		return;
	session->label = job_label(job);
	session->is_shell = job_runs_a_shell(job);
}

static bool same_colors(const struct terminal_colors *left, const struct terminal_colors *right)
{
	return left->foreground == right->foreground && left->background == right->background &&
	       left->cursor == right->cursor && left->cell.width == right->cell.width &&
	       left->cell.height == right->cell.height &&
	       memcmp(left->palette, right->palette, sizeof(left->palette)) == 0;
}

static void refresh(struct view *view)
{
	struct app *app = view->app;
	struct session *session = session_of(view);
	learn(session, inventory_find_job(app_inventory(app), &view->subject));
	if (!view->attachment)
		return;
	terminal_set_scrollback(attachment_terminal(view->attachment),
	                        client_config(app_client(app))->scrollback);
	const struct outer_palette *palette = tty_palette(app_tty(app));
	if ((!palette->known && !palette->colors.cell.width) ||
	    same_colors(&session->colors, &palette->colors))
		return;
	session->colors = palette->colors;
	attachment_set_colors(view->attachment, &palette->colors);
}

static bool follows_area(const struct session *session)
{
	const struct view *view = &session->view;
	return view->area.cols > 0 && view->area.rows > 0 &&
	       !(session->watching && view->subject.kind == JOB_SESSION);
}

static void attach(struct session *session)
{
	struct view *view = &session->view;
	struct attachment_options options = {
		.job = view->subject,
		.read_only = session_is_read_only(session),
		.passive = session->restored || session->watching,
		.cols = follows_area(session) ? view->area.cols : FALLBACK_COLS,
		.rows = follows_area(session) ? view->area.rows : FALLBACK_ROWS,
	};
	struct attention known = job_attention(view->app, &view->subject);
	view->attachment =
		attachment_open(app_client(view->app), &options,
	                        session->watching ? &watcher_callbacks : &callbacks, view);
	attachment_inherit_attention(view->attachment, &known);
	refresh(view);
}

static void resized(struct view *view)
{
	if (!view->attachment)
		attach(session_of(view));
	else if (follows_area(session_of(view)))
		attachment_resize(view->attachment, view->area.cols, view->area.rows);
}

static void release(void *context)
{
	struct session *session = context;
	if (session->view.attachment)
		attachment_destroy(session->view.attachment);
	if (session->whole_frame)
		canvas_destroy(session->whole_frame);
	buffer_finish(&session->outgoing);
}

const char *session_view_label(struct view *view)
{
	return session_of(view)->label.text;
}

struct view *session_view_create(struct app *app, const struct job_ref *job,
                                 const struct job *known)
{
	struct session *session = view_create(app, &session_view_type, sizeof(*session));
	session->view.subject = *job;
	text_copy_printable(session->label.text, sizeof(session->label.text),
	                    span_first(span_of(job->id), JOB_ID_MIN_PREFIX));
	learn(session, known);
	scope_on_destroy(session->view.scope, release, session);
	return &session->view;
}

struct view *session_view_create_watcher(struct app *app, const struct job_ref *job,
                                         const struct job *known)
{
	struct view *view = session_view_create(app, job, known);
	session_of(view)->watching = true;
	return view;
}

void session_view_revive(struct view *view)
{
	struct session *session = session_of(view);
	switch (session_status(session)->state) {
	case STREAM_LIVE:
		notice_show(view->app, TONE_PLAIN, "This session is still running");
		break;
	case STREAM_CONNECTING:
	case STREAM_RETRYING:
		stream_retry_now(attachment_stream(view->attachment));
		break;
	case STREAM_DENIED:
	case STREAM_FAILED: {
		struct view *again = session_view_create(view->app, &view->subject, NULL);
		session_of(again)->label = session->label;
		session_of(again)->watching = session->watching;
		view_replace(view, again);
		break;
	}
	default:
		if (app_options(view->app)->read_only || app_opaque_overlay(view->app))
			notice_show(view->app, TONE_WARNING, "This view is read-only");
		else if (workspace_focused(app_workspace(view->app)) != view &&
		         app_screen(view->app)->overlay)
			view_close(view); /* a popup, whose successor would take a pane's place */
		else if (session_repeatable_job(session))
			open_again(view->app, &view->subject.sandbox,
			           session_repeatable_job(session));
		else
			open_shell(view->app, &view->subject, view, PLACE_HERE);
	}
}

static void save(struct view *view, json_t *object)
{
	const struct job_ref *job = &view->subject;
	json_object_set_new(object, "endpoint", json_lossy_string(job->sandbox.endpoint));
	json_object_set_new(object, "sandbox", json_lossy_string(job->sandbox.name));
	json_object_set_new(object, "id", json_lossy_string(job->id));
	json_object_set_new(object, "process", json_boolean(job->kind == JOB_PROCESS));
	json_object_set_new(object, "name", json_lossy_string(session_of(view)->label.text));
}

static struct view *restore(struct app *app, const json_t *object)
{
	const char *endpoint = json_get_string(object, "endpoint");
	const char *sandbox = json_get_string(object, "sandbox");
	const char *id = json_get_string(object, "id");
	const char *name = json_get_string(object, "name");
	if (!endpoint || !sandbox || !sandbox[0] || !id || !id[0] || !name)
		return NULL;
	struct sandbox_ref where = sandbox_ref_make(endpoint, sandbox);
	enum job_kind kind = json_get_flag(object, "process") ? JOB_PROCESS : JOB_SESSION;
	struct job_ref job = job_ref_make(&where, kind, id);
	struct session *session = session_of(session_view_create(app, &job, NULL));
	session->restored = true;
	text_copy_printable(session->label.text, NAME_MAX_LENGTH + 1, span_of(name));
	return &session->view;
}

const struct view_type session_view_type = {
	.draw = session_draw,
	.input = session_input,
	.resized = resized,
	.refresh = refresh,
	.describe = session_describe,
	.kind = "session",
	.save = save,
	.restore = restore,
};

const struct feature session_feature = {
	.tables = {&inactive_keys, &starting_keys, &empty_keys},
	.status = {{"sandbox", status_target, 3, 4},
                   {"link", status_link},
                   {"network", status_network, 1, 5},
                   {"trouble", status_trouble},
                   {"directory", status_directory, 0, 2}},
	.saved_view = &session_view_type,
};
