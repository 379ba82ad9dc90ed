/* All that is written to the terminal while it is held. */
#include "tty/device/tty_private.h"

#include "base/units.h"
#include "tty/device/desktop.h"
#include "tty/device/modes.h"

enum {
	/* ssh takes megabytes without pushing back. So over it a fence follows each batch of
	 * frames, and painting waits while several are unanswered. */
	FENCE_SPACING = 8 * 1024,
	MOST_OPEN_FENCES = 4,
	FENCE_TIMEOUT_MS = 2000,
	/* A terminal that is this far behind is not sent bells, titles and the like. */
	MOST_QUEUED = 4 << 20,
	LONGEST_COPY = 2 << 20,
	/* A program can ring and copy as fast as it prints, and each copy may start a tool. */
	BELL_SPACING_MS = 100,
	COPY_SPACING_MS = 100,
	EVERY_ROW = -1,
};

void tty_send(struct tty *tty)
{
	if (tty->writer && tty->outgoing.length > 0)
		fd_writer_write(tty->writer, buffer_span(&tty->outgoing));
	buffer_truncate(&tty->outgoing, 0);
}

static bool uses_fences(const struct tty *tty)
{
	return tty->capabilities.remote && tty->probe.answers &&
	       !keyboard_is_held_up(tty->keyboard);
}

static void paint(struct tty *tty)
{
	tty->frame_due = false;
	loop_timer_stop(tty->fence_timer);
	if (tty->due_row == EVERY_ROW)
		painter_paint(tty->painter, tty->canvas, &tty->outgoing);
	else
		painter_paint_row(tty->painter, tty->canvas, tty->due_row, &tty->outgoing);
	tty->due_row = EVERY_ROW;
	/* Not unless we changed it: the user's shell may have set a colour of its own. */
	if (painter_has_colored_cursor(tty->painter))
		guard_extend_leave_sequence("\033]112\033\\");
	if (painter_has_placed_pictures(tty->painter))
		guard_extend_leave_sequence("\033_Gq=2,a=d,d=A\033\\");
	tty->unfenced_bytes += tty->outgoing.length;
	if (tty->unfenced_bytes >= FENCE_SPACING && uses_fences(tty)) {
		probe_fence(&tty->probe, &tty->outgoing);
		tty->unfenced_bytes = 0;
	}
	tty_send(tty);
}

void tty_catch_up(void *context)
{
	struct tty *tty = context;
	if (!tty->frame_due || !tty->writer || fd_writer_queued(tty->writer) > 0)
		return;
	if (!uses_fences(tty) || tty->probe.open_fences < MOST_OPEN_FENCES)
		paint(tty);
	else if (!loop_timer_running(tty->fence_timer))
		loop_timer_start(tty->fence_timer, FENCE_TIMEOUT_MS);
}

void tty_stop_waiting(void *context)
{
	struct tty *tty = context;
	if (tty->frame_due && tty->writer && fd_writer_queued(tty->writer) == 0)
		paint(tty);
}

struct canvas *tty_canvas(struct tty *tty)
{
	return tty->canvas;
}

void tty_present(struct tty *tty)
{
	tty_present_row(tty, EVERY_ROW);
}

void tty_present_row(struct tty *tty, int row)
{
	tty->due_row = tty->frame_due ? EVERY_ROW : row;
	tty->frame_due = true;
	tty_catch_up(tty);
}

void tty_invalidate(struct tty *tty)
{
	gallery_resend(tty->gallery);
	painter_invalidate(tty->painter);
}

void tty_set_reports(struct tty *tty, struct tty_reports reports)
{
	modes_change_reports(&tty->capabilities, tty->reports, reports, &tty->outgoing);
	tty->reports = reports;
	tty_send(tty);
}

static bool has_room(const struct tty *tty)
{
	return tty->writer && fd_writer_queued(tty->writer) < MOST_QUEUED;
}

void tty_set_title(struct tty *tty, const char *title)
{
	if (!tty->capabilities.tolerant || !has_room(tty) || text_equals(title, tty->title))
		return;
	xstrset(&tty->title, title);
	desktop_encode_title(&tty->outgoing, title);
	tty_send(tty);
}

void tty_bell(struct tty *tty)
{
	uint64_t now = loop_now(scope_loop(tty->scope));
	if (!has_room(tty) || now < tty->next_bell_ms)
		return;
	tty->next_bell_ms = now + BELL_SPACING_MS;
	fd_writer_write(tty->writer, span_of("\a"));
}

void tty_notify(struct tty *tty, const char *title, const char *body)
{
	if (!tty->capabilities.tolerant || !has_room(tty))
		return;
	desktop_encode_notification(&tty->outgoing, title, body);
	tty_send(tty);
}

static bool terminal_can_copy(const struct tty *tty, struct span text)
{
	return tty->capabilities.tolerant && has_room(tty) && text.length <= LONGEST_COPY;
}

static void send_copy(struct tty *tty, struct span text)
{
	if (terminal_can_copy(tty, text)) {
		desktop_encode_copy(&tty->outgoing, text);
		tty_send(tty);
	}
	/* A tool that is still busy with older text must not have the last word. */
	scope_destroy(tty->copy_tools);
	tty->copy_tools = scope_create(tty->scope);
	desktop_copy_by_tools(tty->copy_tools, text);
	loop_timer_start(tty->copy_timer, COPY_SPACING_MS);
}

void tty_copy_when_due(void *context)
{
	struct tty *tty = context;
	if (!tty->copy_due)
		return;
	if (tty->writer && fd_writer_queued(tty->writer) > 0) {
		loop_timer_start(tty->copy_timer, COPY_SPACING_MS);
		return;
	}
	tty->copy_due = false;
	send_copy(tty, buffer_span(&tty->next_copy));
	buffer_finish(&tty->next_copy);
}

bool tty_copy(struct tty *tty, struct span text, struct error *error)
{
	if (terminal_can_copy(tty, text) || desktop_may_have_tools()) {
		tty->copy_due = loop_timer_running(tty->copy_timer);
		buffer_truncate(&tty->next_copy, 0);
		if (tty->copy_due)
			buffer_append_span(&tty->next_copy, text);
		else
			send_copy(tty, text);
		return true;
	}
	if (text.length <= LONGEST_COPY)
		return error_set(error, ERROR_UNSUPPORTED,
		                 "this terminal's clipboard is out of reach");
	error_set(error, ERROR_LIMIT, "%s is too much for the terminal's clipboard",
	          format_size(text.length).text);
	return error_advise(error, "select at most %s", format_size(LONGEST_COPY).text);
}
