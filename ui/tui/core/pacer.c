#include "tui/core/pacer.h"

#include <sys/param.h>

#include "loop/loop.h"

enum {
	FRAME_MS = 16
};

struct pacer {
	struct loop *loop;
	scope_callback paint;
	void *context;
	struct loop_timer *frame_end, *animation;
	uint64_t painted_ms, animation_ms;
	uint64_t spacing_ms; /* between the last frame and the one that is requested */
	bool requested;
};

static void paint_if_due(void *context)
{
	struct pacer *pacer = context;
	if (!pacer->requested)
		return;
	uint64_t now = loop_now(pacer->loop);
	uint64_t due_ms = pacer->painted_ms + pacer->spacing_ms;
	if (now < due_ms) {
		loop_timer_start(pacer->frame_end, due_ms - now);
		return;
	}
	loop_timer_stop(pacer->frame_end);
	pacer->painted_ms = now;
	pacer->paint(pacer->context);
	pacer->requested = false;
	pacer->spacing_ms = FRAME_MS;
}

static void on_animation(void *context)
{
	pacer_request(context);
}

struct pacer *pacer_create(struct scope *scope, scope_callback paint, void *context)
{
	struct pacer *pacer = scope_alloc(scope, sizeof(*pacer));
	pacer->loop = scope_loop(scope);
	pacer->paint = paint;
	pacer->context = context;
	pacer->frame_end = loop_timer_create(scope, paint_if_due, pacer);
	pacer->animation = loop_timer_create(scope, on_animation, pacer);
	loop_hook_create(scope, paint_if_due, pacer);
	return pacer;
}

void pacer_request(struct pacer *pacer)
{
	pacer->requested = true;
}

void pacer_hurry(struct pacer *pacer)
{
	pacer_shorten_frame(pacer, 0);
}

void pacer_shorten_frame(struct pacer *pacer, uint64_t length_ms)
{
	pacer->requested = true;
	pacer->spacing_ms = MIN(pacer->spacing_ms, length_ms);
}

bool pacer_is_requested(const struct pacer *pacer)
{
	return pacer->requested;
}

void pacer_request_in(struct pacer *pacer, uint64_t delay_ms)
{
	uint64_t due_ms = loop_now(pacer->loop) + delay_ms;
	if (loop_timer_running(pacer->animation) && pacer->animation_ms <= due_ms)
		return;
	pacer->animation_ms = due_ms;
	loop_timer_start(pacer->animation, delay_ms);
}
