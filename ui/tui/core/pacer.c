#include "tui/core/pacer.h"

#include "loop/loop.h"

enum {
	FRAME_MS = 16
};

struct pacer {
	struct loop *loop;
	scope_callback paint;
	void *context;
	struct loop_timer *frame_end, *animation;
	uint64_t next_frame_ms, animation_ms;
	bool requested, hurried;
};

static void paint_if_due(void *context)
{
	struct pacer *pacer = context;
	if (!pacer->requested)
		return;
	uint64_t now = loop_now(pacer->loop);
	if (!pacer->hurried && now < pacer->next_frame_ms) {
		if (!loop_timer_running(pacer->frame_end))
			loop_timer_start(pacer->frame_end, pacer->next_frame_ms - now);
		return;
	}
	loop_timer_stop(pacer->frame_end);
	pacer->next_frame_ms = now + FRAME_MS;
	pacer->paint(pacer->context);
	pacer->requested = pacer->hurried = false;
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
	pacer->requested = pacer->hurried = true;
}

void pacer_request_in(struct pacer *pacer, uint64_t delay_ms)
{
	uint64_t due_ms = loop_now(pacer->loop) + delay_ms;
	if (loop_timer_running(pacer->animation) && pacer->animation_ms <= due_ms)
		return;
	pacer->animation_ms = due_ms;
	loop_timer_start(pacer->animation, delay_ms);
}
