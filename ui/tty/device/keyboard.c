#include "tty/device/keyboard.h"

#include <poll.h>

#include "loop/fd_io.h"
#include "loop/loop.h"
#include "tty/decode/decoder.h"

enum {
	CLICK_INTERVAL_MS = 400,
	MOST_CLICKS = 3,
};

struct keyboard {
	struct scope *scope;
	int fd;
	const struct keyboard_callbacks *callbacks;
	void *context;
	struct fd_reader *reader;
	struct loop_timer *timer;
	struct decoder decoder;
	bool paused;
	struct mouse last_press;
	uint64_t last_press_ms;
	int clicks;
};

static void count_clicks(struct keyboard *keyboard, struct input_event *event)
{
	const struct mouse *press = &event->mouse;
	const struct mouse *last = &keyboard->last_press;
	if (event->kind != INPUT_MOUSE || press->action != MOUSE_PRESSED)
		return;
	uint64_t now = loop_now(scope_loop(keyboard->scope));
	bool again = press->button == last->button && press->row == last->row &&
	             press->col == last->col && now - keyboard->last_press_ms <= CLICK_INTERVAL_MS;
	event->clicks = keyboard->clicks = again ? keyboard->clicks % MOST_CLICKS + 1 : 1;
	keyboard->last_press = *press;
	keyboard->last_press_ms = now;
}

/* The answer to CSI ? u, which is asked once our flags have been set. */
static void note_kitty_flags(struct keyboard *keyboard, struct span reply)
{
	if (span_starts_with(reply, "\033[?") && reply.data[reply.length - 1] == 'u')
		keyboard->decoder.escape_is_no_key =
			(reply.data[reply.length - 2] - '0') & KITTY_DISAMBIGUATE;
}

static void deliver(void *context)
{
	struct keyboard *keyboard = context;
	for (struct decoded item; !keyboard->paused && decoder_next(&keyboard->decoder, &item);) {
		if (item.is_reply) {
			note_kitty_flags(keyboard, item.event.bytes);
			keyboard->callbacks->reply(keyboard->context, item.event.bytes);
		} else {
			count_clicks(keyboard, &item.event);
			keyboard->callbacks->input(keyboard->context, &item.event);
		}
	}
	unsigned timeout_ms = keyboard->paused ? 0 : decoder_timeout_ms(&keyboard->decoder);
	if (timeout_ms > 0)
		loop_timer_start(keyboard->timer, timeout_ms);
	else
		loop_timer_stop(keyboard->timer);
}

static void on_timeout(void *context)
{
	struct keyboard *keyboard = context;
	/* If the loop was busy, the rest may have come in time and still be unread. */
	struct pollfd readable = {.fd = keyboard->fd, .events = POLLIN};
	if (poll(&readable, 1, 0) <= 0 || readable.revents != POLLIN)
		decoder_expire(&keyboard->decoder);
	deliver(keyboard);
}

static void on_data(void *context, struct span bytes)
{
	struct keyboard *keyboard = context;
	decoder_feed(&keyboard->decoder, bytes);
	deliver(keyboard);
}

static void on_ended(void *context, const struct error *error)
{
	struct keyboard *keyboard = context;
	keyboard->callbacks->ended(keyboard->context);
}

static void release(void *context)
{
	struct keyboard *keyboard = context;
	decoder_finish(&keyboard->decoder);
}

struct keyboard *keyboard_create(struct scope *scope, int fd,
                                 const struct keyboard_callbacks *callbacks, void *context)
{
	static const struct fd_reader_callbacks reader_callbacks = {on_data, on_ended};
	struct keyboard *keyboard = scope_alloc(scope, sizeof(*keyboard));
	*keyboard = (struct keyboard){
		.scope = scope, .fd = fd, .callbacks = callbacks, .context = context};
	scope_on_destroy(scope, release, keyboard);
	keyboard->timer = loop_timer_create(scope, on_timeout, keyboard);
	keyboard->reader = fd_reader_create(scope, fd, &reader_callbacks, keyboard);
	return keyboard;
}

void keyboard_pause(struct keyboard *keyboard, bool paused)
{
	if (paused == keyboard->paused)
		return;
	keyboard->paused = paused;
	if (paused) {
		loop_timer_stop(keyboard->timer);
		fd_reader_pause(keyboard->reader);
	} else {
		fd_reader_resume(keyboard->reader);
		loop_defer(keyboard->scope, deliver, keyboard);
	}
}

bool keyboard_is_held_up(const struct keyboard *keyboard)
{
	return keyboard->paused || keyboard->decoder.pasting;
}
