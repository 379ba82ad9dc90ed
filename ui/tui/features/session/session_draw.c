#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/param.h>

#include "client/inventory/inventory.h"
#include "tui/core/app.h"
#include "tui/core/job_text.h"
#include "tui/core/marks.h"
#include "tui/core/pacer.h"
#include "tui/core/subjects.h"
#include "tui/features/session/session_state.h"

enum {
	PAN_COLS = 8,
	PAN_ROWS = 4,
	UNSEEN_MS = 1000,
	TITLE_TRIM_COLS = 9, /* a title row's pointer, mark and spaces */
	/* A program may draw frames far faster than we paint them. */
	WHOLE_FRAME_MS = 8,
};

/* What a pane says when its link is not simply live. */
struct banner {
	enum tone tone;
	char text[sizeof(struct error) + 64];
	const char *remedy; /* what reviving it does */
};

static void offer_to_repeat(const struct job *job, struct banner *banner)
{
	char *command = strv_join(&job->command, " ");
	char *text =
		job->exit.code < 0
			? xasprintf("This ran until the sandbox stopped: %s", command)
			: xasprintf("This ended with %s: %s", exit_text(job->exit).text, command);
	text_copy_printable(banner->text, sizeof(banner->text), span_of(text));
	banner->remedy = "run it again";
	free(text);
	free(command);
}

/* False if there is nothing to say. */
static bool compose_banner(const struct session *session, struct banner *banner)
{
	const struct stream_status *status = session_status(session);
	const struct error *error = &status->error;
	*banner = (struct banner){TONE_DANGER, .remedy = "new shell"};
	switch (status->state) {
	case STREAM_CONNECTING:
	case STREAM_LIVE:
		return false;
	case STREAM_RETRYING:
		*banner = (struct banner){TONE_WARNING, .remedy = "try now"};
		snprintf(banner->text, sizeof(banner->text), "Reconnecting, attempt %u: %s",
		         status->attempts + 1,
		         app_screen(session->view.app)->discreet ? "the link is down"
		                                                 : error->cause);
		return true;
	case STREAM_EXITED:
	case STREAM_FINISHED:
		banner->tone = exit_tone(status->exit);
		snprintf(banner->text, sizeof(banner->text), "The %s has ended: %s",
		         job_kind_name(session->view.subject.kind), exit_text(status->exit).text);
		if (session_repeatable_job(session))
			offer_to_repeat(session_repeatable_job(session), banner);
		return true;
	case STREAM_DENIED:
	case STREAM_FAILED:
		banner->remedy = "try again";
		break;
	default:
		if (!session_repeatable_job(session))
			break;
		offer_to_repeat(session_repeatable_job(session), banner);
		return true;
	}
	snprintf(banner->text, sizeof(banner->text), "%s%s%s", error->cause,
	         error->next_step[0] ? "\n" : "", error->next_step);
	return true;
}

/* At the bottom of the pane. Returns the rows that it took. */
static int draw_banner(struct session *session, const struct banner *banner)
{
	struct app *app = session->view.app;
	struct area area = session->view.area;
	bool over = view_is_over(&session->view);
	struct chord revive = keymap_chord(app_keymap(app), "revive");
	struct chord close = keymap_chord(app_keymap(app), "close-pane");
	struct chord scroll = keymap_chord(app_keymap(app), "copy-mode");
	const struct hint hints[] = {
		{close.text, "close"},
		{over && session_enter_revives(session) ? "Enter" : revive.text, banner->remedy},
		{scroll.text, "scroll"},
	};
	size_t count = over && session_is_read_only(session) ? 1 : 2 + session->was_live;

	int cols = MAX(1, area.cols - 2);
	int key_rows = MIN(2, hints_rows(cols, hints, count));
	int rows = MIN(paragraph_rows(cols, banner->text) + key_rows, MAX(1, area.rows * 2 / 3));
	key_rows = MIN(key_rows, rows - 1);
	struct area box = area_part(area, 0, area.rows - rows, area.cols, rows);
	area_fill(box, app_theme(app)->bar);
	paragraph_draw(area_part(box, 1, 0, cols, rows - key_rows),
	               tone_style(app_theme(app), banner->tone), banner->text);
	hints_draw(area_part(box, 1, rows - key_rows, cols, key_rows), app_theme(app), hints,
	           count);
	return rows;
}

/* The offset of a window of `size` on `total` cells, moved as little as shows `wanted`. */
static int scroll_to(int offset, int size, int total, int wanted)
{
	offset = MAX(wanted - size + 1, MIN(offset, wanted));
	return MAX(0, MIN(offset, total - size));
}

/* Underlined until it is echoed. Moves the cursor to where it then is. */
static void draw_prediction(const struct view *view, struct area area,
                            struct terminal_cursor *cursor)
{
	struct prediction prediction;
	if (!attachment_prediction(view->attachment, &prediction))
		return;
	for (int i = 0; i < prediction.count; i++) {
		uint32_t glyph = prediction.glyphs[i];
		char text[UTF8_MAX_LENGTH];
		int col = prediction.col + i - view->pan_cols;
		if (col >= 0)
			area_span(area, col, prediction.row - view->pan_rows,
			          (struct style){.underline =
			                                 glyph ? UNDERLINE_SINGLE : UNDERLINE_NONE},
			          (struct span){text, utf8_write(glyph ? glyph : ' ', text)});
	}
	cursor->col = prediction.cursor_col;
}

static void draw_terminal(struct session *session, struct area area, bool with_cursor)
{
	const struct terminal *terminal = attachment_terminal(session->view.attachment);
	if (session->as_tile) {
		session_draw_cut(&session->view, area);
		return;
	}
	struct terminal_cursor cursor = terminal_cursor(terminal);
	session->view.pan_rows =
		scroll_to(session->view.pan_rows, area.rows, terminal_rows(terminal),
	                  session->panned ? session->view.pan_rows : cursor.row);
	session->view.pan_cols =
		scroll_to(session->view.pan_cols, area.cols, terminal_cols(terminal),
	                  session->panned ? session->view.pan_cols : cursor.col);
	area_terminal(area, terminal, terminal_screen_line(terminal) + session->view.pan_rows,
	              session->view.pan_cols);
	draw_prediction(&session->view, area, &cursor);
	cursor.col -= session->view.pan_cols;
	cursor.row -= session->view.pan_rows;
	if (with_cursor)
		area_copy_cursor(area, cursor);
}

void session_keep_whole_frame(struct session *session)
{
	struct view *view = &session->view;
	uint64_t now = app_now(view->app);
	if (!view->visible || view->area.cols == 0 || view->area.rows == 0) {
		session->whole_frame_ms = 0;
		return;
	}
	if (session->whole_frame_ms != 0 && now - session->whole_frame_ms < WHOLE_FRAME_MS)
		return;
	if (session->whole_frame)
		canvas_resize(session->whole_frame, view->area.cols, view->area.rows);
	else
		session->whole_frame = canvas_create(view->area.cols, view->area.rows);
	draw_terminal(session, canvas_area(session->whole_frame), true);
	session->whole_frame_ms = now;
}

static void draw_frame(struct session *session, struct area area, bool with_cursor)
{
	if (terminal_modes(attachment_terminal(session->view.attachment))->synchronized &&
	    session->whole_frame_ms != 0) {
		struct terminal_cursor cursor = canvas_cursor(session->whole_frame);
		area_canvas(area, session->whole_frame);
		if (with_cursor)
			area_copy_cursor(area, cursor);
		return;
	}
	session->whole_frame_ms = 0;
	draw_terminal(session, area, with_cursor);
}

/* Looking at the pane ends its alert. Whoever came for the alert still wants to read its reason. */
static void acknowledge(struct session *session)
{
	struct attention attention = view_attention(&session->view);
	if (attention.state == ATTENTION_NEEDED && !attention.asks &&
	    app_now(session->view.app) - attention.since_ms >= UNSEEN_MS)
		memcpy(session->seen_alert, attention.reason, sizeof(session->seen_alert));
	if (attention.state == ATTENTION_NEEDED)
		inventory_acknowledge(app_inventory(session->view.app), &session->view.subject);
	attachment_acknowledge(session->view.attachment);
}

void session_draw(struct view *view, bool focused)
{
	struct session *session = session_of(view);
	struct area area = view->area;
	session->as_tile = false;
	if (focused && !app_screen(view->app)->unfocused)
		acknowledge(session);
	else
		session->seen_alert[0] = '\0';
	struct banner banner;
	if (compose_banner(session, &banner))
		area.rows = MAX(0, area.rows - draw_banner(session, &banner));
	bool with_cursor = focused && !view_is_over(&session->view);
	draw_frame(session, area, with_cursor);
	if (with_cursor)
		area_mark_uncovered(area);
}

bool session_paint_cursor_row(struct session *session)
{
	struct view *view = &session->view;
	const struct terminal *terminal = attachment_terminal(view->attachment);
	struct terminal_cursor cursor = terminal_cursor(terminal);
	bool fits = terminal_cols(terminal) <= view->area.cols &&
	            terminal_rows(terminal) <= view->area.rows;
	/* A program that marks its frames has them shown whole. */
	if (!fits || session->whole_frame_ms != 0 || pacer_is_requested(app_pacer(view->app)) ||
	    app_focused_view(view->app) != view || !area_is_uncovered(view->area))
		return false;
	area_terminal(area_row(view->area, cursor.row), terminal,
	              terminal_screen_line(terminal) + cursor.row, 0);
	draw_prediction(view, view->area, &cursor);
	area_copy_cursor(view->area, cursor);
	area_mark_uncovered(view->area);
	tty_present_row(app_tty(view->app), view->area.y + cursor.row);
	return true;
}

void session_view_draw_tile(struct view *view)
{
	struct session *session = session_of(view);
	session->as_tile = true;
	struct area area = view->area;
	struct banner banner;
	enum stream_state state = session_status(session)->state;
	/* Why its link is down, such as a limit on connections. An exit is told by the title. */
	if (state != STREAM_EXITED && state != STREAM_FINISHED &&
	    compose_banner(session, &banner)) {
		int rows = MIN(paragraph_rows(area.cols, banner.text), area.rows);
		area.rows -= rows;
		paragraph_draw(area_part(view->area, 0, area.rows, area.cols, rows),
		               tone_style(app_theme(view->app), banner.tone), banner.text);
	}
	draw_frame(session, area, false);
}

void session_view_pan(struct view *view, enum direction direction)
{
	struct session *session = session_of(view);
	session->panned = true;
	session->view.pan_cols +=
		PAN_COLS * ((direction == DIRECTION_RIGHT) - (direction == DIRECTION_LEFT));
	session->view.pan_rows +=
		PAN_ROWS * ((direction == DIRECTION_DOWN) - (direction == DIRECTION_UP));
	view_redraw(view);
}

static void describe_live(const struct session *session, struct view_label *label)
{
	const struct view *view = &session->view;
	const struct terminal *terminal = attachment_terminal(view->attachment);
	int cols = terminal_cols(terminal);
	int rows = terminal_rows(terminal);
	if ((!session_is_read_only(session) && !session->panned) || session->as_tile)
		return;
	if (!session_status(session)->sized && view->subject.kind == JOB_SESSION)
		snprintf(label->state, sizeof(label->state), "size unknown");
	else if (cols > view->area.cols || rows > view->area.rows)
		snprintf(label->state, sizeof(label->state), "%dx%d%s", cols, rows,
		         session_is_read_only(session) ? ": arrows pan" : "");
}

static void describe_state(const struct session *session, struct view_label *label)
{
	static const char *const words[] = {
		[STREAM_CONNECTING] = "connecting",
		[STREAM_RETRYING] = "reconnecting",
		[STREAM_FINISHED] = "ended",
		[STREAM_DENIED] = "key refused",
		[STREAM_GONE] = "gone",
		[STREAM_LOST] = "lost",
		[STREAM_FAILED] = "failed",
	};
	const struct stream_status *status = session_status(session);
	label->waiting = status->state == STREAM_CONNECTING;
	if (status->waiting) {
		snprintf(label->state, sizeof(label->state), "Enter connects");
		label->tone = TONE_WARNING;
	} else if (status->state == STREAM_LIVE) {
		describe_live(session, label);
	} else if (status->state == STREAM_EXITED) {
		snprintf(label->state, sizeof(label->state), "%s", exit_text(status->exit).text);
		label->tone = exit_tone(status->exit);
	} else {
		snprintf(label->state, sizeof(label->state), "%s", words[status->state]);
		label->tone = status->state > STREAM_FINISHED ? TONE_DANGER : TONE_WARNING;
	}
}

/* A pane shows only an alert; a tile also whether it is working, or for how long it has not been.
 */
static void describe_attention(struct session *session, struct view_label *label)
{
	session->shown_attention = view_attention(&session->view);
	const struct attention *attention = &session->shown_attention;
	uint64_t minutes = (app_now(session->view.app) - attention->since_ms) / 60000;
	label->marked = session->watching || attention->state == ATTENTION_NEEDED;
	if (attention->state == ATTENTION_NEEDED)
		label->detail = attention->reason;
	else if (session->seen_alert[0] && !session->as_tile)
		label->detail = session->seen_alert;
	if (!session->as_tile || label->state[0] || !attention_state_name(attention->state))
		return;
	const char *word = attention_word(attention);
	if ((attention->state == ATTENTION_WORKING && !attention->stuck) || minutes == 0)
		snprintf(label->state, sizeof(label->state), "%s", word);
	else
		snprintf(label->state, sizeof(label->state), "%s %" PRIu64 "m", word, minutes);
	label->tone = attention->state == ATTENTION_NEEDED ? TONE_WARNING : TONE_PLAIN;
	/* The mark says much the same, and the name matters more. */
	if (drawn_width(label->title.text) + drawn_width(label->state) + TITLE_TRIM_COLS >
	    session->view.area.cols)
		label->state[0] = '\0';
}

/* Whether another job of the sandbox has taken the name that this one had. */
static bool has_successor(const struct session *session)
{
	const struct view *view = &session->view;
	struct job_listing listing =
		inventory_jobs(app_inventory(view->app), &view->subject.sandbox);
	for (const struct job *job = listing.jobs; job && job < listing.jobs + listing.count;
	     job++) {
		if (!job->exited && text_equals(job->name, session->label.text) &&
		    !text_equals(job->id, view->subject.id))
			return true;
	}
	return false;
}

void session_describe(struct view *view, struct view_label *label)
{
	struct session *session = session_of(view);
	label->title = place_text(view->app, &view->subject.sandbox, session->label.text);
	label->name = session->label;
	/* A session that was given no name has a number, which says nothing beside a tab's own. */
	const struct job *job = inventory_find_job(app_inventory(view->app), &view->subject);
	if (isdigit((unsigned char)session->label.text[0]))
		snprintf(label->name.text, sizeof(label->name.text), "%s",
		         job ? job_program(job).text : view->subject.sandbox.name);
	if (app_options(view->app)->read_only)
		label->mode = "read-only";
	if (!view->attachment)
		return;
	size_t length = strlen(label->title.text);
	if (view_is_over(&session->view) && has_successor(session))
		snprintf(label->title.text + length, sizeof(label->title.text) - length, " (old)");
	const char *title = terminal_title(attachment_terminal(view->attachment));
	label->detail = title[0] ? title : NULL;
	if (journal_recording(attachment_journal(view->attachment)))
		label->mode = label->mode ? "read-only, recording" : "recording";
	if (job && job->record_error && !job->exited)
		label->detail = job->record_error;
	describe_state(session, label);
	describe_attention(session, label);
	/* For the wall's list, which draws no tile. */
	const struct stream_status *status = session_status(session);
	bool is_down = status->state == STREAM_RETRYING || status->state >= STREAM_DENIED;
	if (session->watching && is_down && !app_screen(view->app)->discreet)
		label->detail = status->error.cause;
}
