/*
 * What the outer terminal sends. Each part is one read, and a pause follows every second one. The
 * first is also what an enclosing tmux answers about pictures.
 */
#include <stdlib.h>

#include "harness.h"
#include "loop/loop.h"
#include "stand_ins.h"
#include "term/input.h"
#include "tty/decode/decoder.h"
#include "tty/device/probe.h"

static void pass_to_programs(const struct input_event *event)
{
	static const struct terminal_modes programs[] = {
		{.mouse_tracking = MOUSE_TRACKING_MOTION},
		{.modify_other_keys = 2,
	         .mouse_tracking = MOUSE_TRACKING_DRAGS,
	         .mouse_encoding = MOUSE_ENCODING_UTF8},
		{.kitty_flags = 0x1f,
	         .mouse_tracking = MOUSE_TRACKING_CLICKS,
	         .mouse_encoding = MOUSE_ENCODING_SGR},
	};
	struct buffer out = {0};
	for (size_t i = 0; i < COUNT_OF(programs); i++) {
		if (event->kind == INPUT_KEY)
			input_encode_key(&programs[i], event->key, &out);
		else if (event->kind == INPUT_MOUSE)
			input_encode_mouse(&programs[i], event->mouse, &out);
	}
	if (input_key(event).code != 0)
		CHECK(*key_name(input_key(event)).text);
	buffer_finish(&out);
}

static void drain(struct decoder *decoder, struct probe *probe, struct buffer *delivered)
{
	for (struct decoded item; decoder_next(decoder, &item);) {
		buffer_append_span(delivered, item.event.bytes);
		if (item.is_reply)
			probe_read_reply(probe, item.event.bytes);
		else
			pass_to_programs(&item.event);
	}
}

static void on_tmux_answered(void *is_answered)
{
	*(bool *)is_answered = true;
}

static void ask_tmux(struct graphics_support *graphics, struct span answer)
{
	struct loop *loop = loop_create_manual();
	bool is_answered = false;
	setenv("TERM", "tmux-256color", true);
	setenv("TMUX", SCRATCH "/tmux", true);
	program_outputs = answer;
	graphics_ask_tmux(loop_scope(loop), graphics, on_tmux_answered, &is_answered);
	loop_settle(loop);
	CHECK(is_answered);
	graphics_method(graphics);
	unsetenv("TMUX");
	unsetenv("TERM");
	loop_destroy(loop);
}

void fuzz_input(struct span input)
{
	struct capabilities capabilities = {.depth = DEPTH_256};
	struct probe probe;
	struct decoder decoder = {0};
	struct buffer sent = {0};
	struct buffer delivered = {0};
	probe_init(&probe, &capabilities);
	ask_tmux(&(struct graphics_support){0}, input);
	struct span read;
	for (int count = 1; take_part(&input, &read); count++) {
		buffer_append_span(&sent, read);
		decoder_feed(&decoder, read);
		drain(&decoder, &probe, &delivered);
		if (count % 2 == 0 || input.length == 0)
			decoder_expire(&decoder);
		drain(&decoder, &probe, &delivered);
	}
	CHECK(decoder.pasting || same_bytes(&sent, &delivered));
	graphics_method(&probe.graphics);
	decoder_finish(&decoder);
	buffer_finish(&sent);
	buffer_finish(&delivered);
}
