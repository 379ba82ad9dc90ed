/* All that is written to the terminal while it is held. */
#include "tty/tty_private.h"

#include "base/units.h"
#include "tty/device/desktop.h"
#include "tty/device/modes.h"

enum {
	/* ssh takes megabytes without pushing back. So over it a fence follows each batch of
	 * frames, and painting waits while several are unanswered. */
	FENCE_SPACING = 8 * 1024,
	MOST_OPEN_FENCES = 4,
	FENCE_PATIENCE_MS = 2000,
	/* A terminal that is this far behind is not sent bells, titles and the like. */
	MOST_QUEUED = 4 << 20,
	LONGEST_COPY = 2 << 20,
};

void tty_send(struct tty *tty)
{
	if (tty->writer && tty->outgoing.length > 0)
		stream_writer_write(tty->writer, buffer_span(&tty->outgoing));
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
	painter_paint(tty->painter, tty->canvas, &tty->outgoing);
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
	if (!tty->frame_due || !tty->writer || stream_writer_queued(tty->writer) > 0)
		return;
	if (!uses_fences(tty) || tty->probe.open_fences < MOST_OPEN_FENCES)
		paint(tty);
	else if (!loop_timer_running(tty->fence_timer))
		loop_timer_start(tty->fence_timer, FENCE_PATIENCE_MS);
}

void tty_stop_waiting(void *context)
{
	struct tty *tty = context;
	if (tty->frame_due && tty->writer && stream_writer_queued(tty->writer) == 0)
		paint(tty);
}

struct canvas *tty_canvas(struct tty *tty)
{
	return tty->canvas;
}

void tty_present(struct tty *tty)
{
	tty->frame_due = true;
	tty_catch_up(tty);
}

void tty_invalidate(struct tty *tty)
{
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
	return tty->writer && stream_writer_queued(tty->writer) < MOST_QUEUED;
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
	if (has_room(tty))
		stream_writer_write(tty->writer, span_of("\a"));
}

void tty_notify(struct tty *tty, const char *title, const char *body)
{
	if (!tty->capabilities.tolerant || !has_room(tty))
		return;
	desktop_encode_notification(&tty->outgoing, title, body);
	tty_send(tty);
}

bool tty_copy(struct tty *tty, struct span text, struct error *error)
{
	bool by_terminal =
		tty->capabilities.tolerant && has_room(tty) && text.length <= LONGEST_COPY;
	if (by_terminal) {
		desktop_encode_copy(&tty->outgoing, text);
		tty_send(tty);
	}
	if (desktop_copy_by_tools(tty->scope, text) || by_terminal)
		return true;
	if (text.length <= LONGEST_COPY)
		return error_set(error, ERROR_UNSUPPORTED,
		                 "this terminal's clipboard is out of reach");
	error_set(error, ERROR_LIMIT, "%s is too much for the terminal's clipboard",
	          format_size(text.length).text);
	return error_advise(error, "select at most %s", format_size(LONGEST_COPY).text);
}
