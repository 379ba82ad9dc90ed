#include <sys/param.h>

#include "tui/core/pacer.h"
#include "tui/core/run.h"
#include "tui/core/typing.h"
#include "tui/features/copy/scrollback.h"
#include "tui/features/session/session_state.h"

enum {
	/* An echo may come in pieces. More than this is output, and is paced as output is. */
	ECHO_FRAMES = 2,
	KEPT_CAPACITY = 4096,
};

static const struct terminal_modes *modes_of(const struct session *session)
{
	return terminal_modes(attachment_terminal(session->view.attachment));
}

static void await_answer(struct session *session)
{
	session->echo_frames = ECHO_FRAMES;
	session->typed_ms = app_now(session->view.app);
}

static void flush(struct session *session, bool typed)
{
	struct attachment *attachment = session->view.attachment;
	struct span bytes = buffer_span(&session->outgoing);
	if (bytes.length > 0 && !typed)
		stream_reply(attachment_stream(attachment), bytes);
	else if (bytes.length > 0 && attachment_type(attachment, bytes))
		await_answer(session);
	buffer_truncate(&session->outgoing, 0);
	if (session->outgoing.capacity > KEPT_CAPACITY)
		buffer_finish(&session->outgoing);
}

static void flush_typing(struct session *session)
{
	session->was_typed_in = true;
	session->seen_alert[0] = '\0';
	session->panned = false;
	flush(session, true);
	struct prediction prediction;
	if (attachment_prediction(session->view.attachment, &prediction)) {
		pacer_hurry(app_pacer(session->view.app));
		view_redraw(&session->view);
	}
}

void session_view_send(struct view *view, struct span bytes)
{
	buffer_append_span(&session_of(view)->outgoing, bytes);
	if (bytes.length > 0)
		flush_typing(session_of(view));
}

static bool takes_input(const struct session *session)
{
	return !session_is_read_only(session) && !view_is_over(&session->view);
}

static void report_focus(struct session *session, bool focused)
{
	session->told_focus = takes_input(session) && session_status(session)->caught_up &&
	                      modes_of(session)->focus_events;
	if (session->told_focus)
		input_encode_focus(modes_of(session), focused, &session->outgoing);
	flush(session, false);
}

void session_report_focus(struct session *session)
{
	struct app *app = session->view.app;
	session->told_focus &=
		session_status(session)->caught_up && modes_of(session)->focus_events;
	if (!session->told_focus && modes_of(session)->focus_events)
		report_focus(session, app_subject_view(app) == &session->view &&
		                              !app_screen(app)->unfocused &&
		                              !app_screen(app)->panel_focused);
}

static void point(struct session *session, const struct input_event *event)
{
	struct view *view = &session->view;
	const struct terminal *terminal = attachment_terminal(view->attachment);
	struct mouse mouse = event->mouse;
	mouse.col = MAX(0, MIN(mouse.col - view->area.x + session->view.pan_cols,
	                       terminal_cols(terminal) - 1));
	mouse.row = MAX(0, MIN(mouse.row - view->area.y + session->view.pan_rows,
	                       terminal_rows(terminal) - 1));
	if (takes_input(session) && !(mouse.modifiers & MOD_SHIFT) &&
	    input_encode_mouse(modes_of(session), mouse, &session->outgoing))
		flush(session, true);
	else if (input_is_press(event, MOUSE_WHEEL_UP) || input_is_press(event, MOUSE_LEFT))
		view_input(scrollback_open(view, COPY_START_MOUSE), event);
}

static const struct command commands[] = {
	{"pan-left", "Left", "Pan left", .line = "pan-left"},
	{"pan-right", "Right", "Pan right", .line = "pan-right"},
	{"pan-up", "Up", "Pan up", .line = "pan-up"},
	{"pan-down", "Down", "Pan down", .line = "pan-down"},
	{"page-up", "PageUp", "Scroll up a page", .line = "page-up"},
	{"revive", "Enter", "Connect, or replace a session never shown here", .line = "revive"},
};

const struct command_table inactive_keys = {"In a pane that takes no input", commands,
                                            COUNT_OF(commands), "inactive"};

/*
 * Someone who was typing when the session ended must not lose its scrollback to their next Enter,
 * so a bare Enter replaces only a session that this pane never showed running.
 */
bool session_enter_revives(const struct session *session)
{
	bool only_replayed = session_status(session)->read_only && !session->was_typed_in &&
	                     session_repeatable_job(session);
	return (!session->was_live || only_replayed) && !session_is_read_only(session);
}

static void input_without_program(struct session *session, const struct input_event *event)
{
	struct view *view = &session->view;
	struct app *app = view->app;
	if (input_key(event).code == 0 && event->kind != INPUT_PASTE_END)
		return;
	bool may_run_on = session_status(session)->state == STREAM_DENIED ||
	                  session_status(session)->state == STREAM_FAILED;
	bool revives = session_status(session)->waiting || session_enter_revives(session);
	const struct command *command = keymap_find_input(app_keymap(app), &inactive_keys, event);
	if (command && (revives || !text_equals(command->name, "revive")))
		run_in_view(view, command);
	else if (session->watching)
		notice_show(app, TONE_WARNING, "Only watching: T takes the session over");
	else if (session_is_read_only(session))
		notice_show(app, TONE_WARNING, "Read-only: nothing is sent. %s leaves",
		            keymap_chord(app_keymap(app), "detach").text);
	else
		notice_show(app, TONE_WARNING, "Not sent: %s",
		            may_run_on ? "there is no link" : "this session is over");
}

void session_input(struct view *view, const struct input_event *event)
{
	struct session *session = session_of(view);
	if (!view->attachment)
		return;
	if (event->kind == INPUT_MOUSE) {
		point(session, event);
	} else if (event->kind == INPUT_FOCUS) {
		report_focus(session, event->focused);
	} else if (takes_input(session)) {
		if (typing_encode(modes_of(session), event, &session->paste, &session->outgoing))
			flush_typing(session);
	} else {
		input_without_program(session, event);
	}
}
