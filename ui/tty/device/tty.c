/* Taking the terminal and giving it back, and the signals that ask for either. */
#include "tty/device/tty_private.h"

#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

#include "tty/device/desktop.h"
#include "tty/device/guard.h"
#include "tty/device/modes.h"
#include "tty/device/raw.h"

enum {
	/* Long enough for the loop to see a signal that came with the SIGCONT, as `kill` sends. */
	BACKGROUND_GRACE_MS = 200
};

static void on_input(void *context, const struct input_event *event)
{
	struct tty *tty = context;
	tty->callbacks->input(tty->context, event);
}

/* Follows what is known of the terminal. Returns whether the cell size has changed. */
static bool update_pictures(struct tty *tty)
{
	const struct graphics_support *support = &tty->probe.graphics;
	struct terminal_colors *known = &tty->probe.palette.colors;
	struct cell_size cell = graphics_cell_size(support);
	struct picture_settings settings = {
		.method = graphics_method(support),
		.background = known->background,
		.sixel_colors = support->sixel_colors > 1 ? support->sixel_colors : UINT8_MAX,
		.cell = cell.width ? cell : USUAL_CELL_SIZE,
	};
	bool changed = memcmp(&settings, &tty->pictures, sizeof(settings)) != 0;
	tty->pictures = settings;
	painter_show_pictures(tty->painter, tty->gallery, &settings);
	if (changed && canvas_pictures(tty->canvas)->pictures.count > 0) {
		painter_invalidate(tty->painter);
		tty->frame_due = true;
	}
	bool resized = !cell_size_equals(cell, known->cell);
	known->cell = cell;
	return resized;
}

static void on_tmux_answered(void *context)
{
	update_pictures(context);
	tty_catch_up(context);
}

static void on_picture_ready(void *context)
{
	tty_present(context);
}

static void on_reply(void *context, struct span reply)
{
	struct tty *tty = context;
	unsigned news = probe_read_reply(&tty->probe, reply);
	if (news & NEWS_COLORS_STALE) {
		probe_ask_colors(&tty->probe, &tty->outgoing);
		tty_send(tty);
	}
	if (news & NEWS_CAPABILITIES) {
		painter_invalidate(tty->painter);
		tty->frame_due = true;
	}
	if (news & NEWS_FENCE && update_pictures(tty))
		news |= NEWS_PALETTE;
	if (news & NEWS_PALETTE)
		tty->callbacks->palette_changed(tty->context);
	tty_catch_up(tty);
}

static void on_terminal_gone(void *context)
{
	struct tty *tty = context;
	tty->callbacks->ended(tty->context, SIGHUP);
}

static void on_write_failed(void *context, const struct error *error)
{
	on_terminal_gone(context);
}

static void fit_canvas(struct tty *tty)
{
	int cols, rows;
	terminal_size(&cols, &rows);
	canvas_resize(tty->canvas, cols, rows);
	update_pictures(tty);
	painter_invalidate(tty->painter);
	tty->frame_due = false;
}

static bool take(struct tty *tty, struct error *error)
{
	static const struct fd_writer_callbacks callbacks = {tty_catch_up, on_write_failed};
	struct buffer *out = &tty->outgoing;
	modes_leave(&tty->capabilities, out);
	bool taken = guard_take(buffer_span(out), error);
	buffer_truncate(out, 0);
	if (!taken)
		return false;
	tty->state = TTY_HELD;
	job_heed_interrupts(&tty->interrupts);
	tty->writer = fd_writer_create(tty->scope, STDOUT_FILENO, &callbacks, tty);
	modes_enter(&tty->capabilities, out);
	modes_change_reports(&tty->capabilities, (struct tty_reports){0}, tty->reports, out);
	if (tty->title)
		desktop_encode_title(out, tty->title);
	if (!tty->probe.answers)
		probe_ask_features(&tty->probe, out);
	probe_ask_colors(&tty->probe, out);
	tty_send(tty);
	gallery_resend(tty->gallery);
	fit_canvas(tty);
	keyboard_pause(tty->keyboard, false);
	return true;
}

static void give_back(struct tty *tty, enum tty_state state)
{
	bool held = tty->state == TTY_HELD;
	tty->state = state;
	keyboard_pause(tty->keyboard, true);
	loop_timer_stop(tty->background_timer);
	if (!held)
		return;
	if (job_is_in_foreground()) {
		guard_write_leave_sequence();
		/* A last fence collects mouse reports that are still on their way over ssh. */
		if (tty->capabilities.remote && tty->probe.answers &&
		    fd_writer_queued(tty->writer) == 0) {
			probe_fence(&tty->probe, &tty->outgoing);
			tty_send(tty);
		}
		probe_await_replies(&tty->probe);
	}
	fd_writer_destroy(tty->writer);
	tty->writer = NULL;
	guard_release();
}

static void announce_size(void *context)
{
	struct tty *tty = context;
	tty->callbacks->resized(tty->context);
}

void tty_lend(struct tty *tty)
{
	job_ignore_interrupts(&tty->interrupts);
	give_back(tty, TTY_LENT);
}

void tty_reclaim(struct tty *tty)
{
	struct error error;
	if (tty->state == TTY_HELD)
		return;
	if (!job_is_in_foreground()) {
		tty->state = TTY_SUSPENDED;
		loop_timer_start(tty->background_timer, BACKGROUND_GRACE_MS);
		return;
	}
	loop_timer_stop(tty->background_timer);
	loop_defer(tty->scope, take(tty, &error) ? announce_size : on_terminal_gone, tty);
}

static void suspend(struct tty *tty, bool whole_job)
{
	if (tty->state == TTY_LENT) {
		job_stop(whole_job);
		return;
	}
	give_back(tty, TTY_SUSPENDED);
	job_stop(whole_job);
	tty_reclaim(tty);
}

void tty_suspend(struct tty *tty)
{
	suspend(tty, true);
}

/* A shell sends no signal when it brings a running job forward, so we stop until it does. */
static void on_background_timer(void *context)
{
	if (job_is_in_foreground())
		tty_reclaim(context);
	else
		suspend(context, false);
}

static void on_signal(void *context, int number)
{
	struct tty *tty = context;
	switch (number) {
	case SIGWINCH:
		fit_canvas(tty);
		announce_size(tty);
		break;
	case SIGTSTP:
		suspend(tty, false);
		break;
	case SIGCONT:
		/* After SIGSTOP, which cannot be caught, the shell has changed the modes. */
		if (tty->state == TTY_HELD && !guard_is_intact())
			give_back(tty, TTY_SUSPENDED);
		if (tty->state == TTY_SUSPENDED)
			tty_reclaim(tty);
		break;
	default:
		tty->callbacks->ended(tty->context, number);
	}
}

static void release(void *context)
{
	struct tty *tty = context;
	canvas_destroy(tty->canvas);
	painter_destroy(tty->painter);
	buffer_finish(&tty->outgoing);
	buffer_finish(&tty->next_copy);
	free(tty->title);
}

static struct tty *create(struct loop *loop, const struct capabilities *capabilities)
{
	static const struct keyboard_callbacks callbacks = {on_input, on_reply, on_terminal_gone};
	static const int signals[] = {SIGWINCH, SIGTSTP, SIGCONT, SIGHUP, SIGINT, SIGQUIT, SIGTERM};
	struct scope *scope = scope_create(loop_scope(loop));
	struct tty *tty = scope_alloc(scope, sizeof(*tty));
	scope_on_destroy(scope, release, tty);
	tty->scope = scope;
	tty->state = TTY_SUSPENDED;
	tty->capabilities = *capabilities;
	probe_init(&tty->probe, &tty->capabilities);
	tty->canvas = canvas_create(1, 1);
	tty->painter = painter_create(&tty->capabilities);
	tty->gallery = gallery_create(scope, on_picture_ready, tty);
	graphics_ask_tmux(scope, &tty->probe.graphics, on_tmux_answered, tty);
	tty->background_timer = loop_timer_create(scope, on_background_timer, tty);
	tty->fence_timer = loop_timer_create(scope, tty_stop_waiting, tty);
	tty->copy_timer = loop_timer_create(scope, tty_copy_when_due, tty);
	tty->keyboard = keyboard_create(scope, STDIN_FILENO, &callbacks, tty);
	for (size_t i = 0; i < COUNT_OF(signals); i++)
		loop_signal_create(scope, signals[i], on_signal, tty);
	return tty;
}

struct tty *tty_open(struct loop *loop, const struct tty_callbacks *callbacks, void *context,
                     struct error *error)
{
	if (!isatty(STDIN_FILENO) || !isatty(STDOUT_FILENO)) {
		error_set(error, ERROR_UNSUPPORTED, "standard %s is not a terminal",
		          isatty(STDIN_FILENO) ? "output" : "input");
		error_advise(error, "in a script or a pipe, use: dunemux attach --raw TARGET");
		return NULL;
	}
	struct capabilities capabilities;
	if (!capabilities_detect(&capabilities, error))
		return NULL;
	struct tty *tty = create(loop, &capabilities);
	tty->callbacks = callbacks;
	tty->context = context;
	if (take(tty, error))
		return tty;
	scope_destroy(tty->scope);
	return NULL;
}

void tty_close(struct tty *tty)
{
	if (!tty)
		return;
	give_back(tty, TTY_LENT);
	job_heed_interrupts(&tty->interrupts);
	scope_destroy(tty->scope);
}

bool tty_has_unicode(const struct tty *tty)
{
	return tty->capabilities.unicode;
}

const struct outer_palette *tty_palette(const struct tty *tty)
{
	return &tty->probe.palette;
}
