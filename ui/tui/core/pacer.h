/* When to paint: at once after a quiet spell, at most once a frame otherwise, never while idle. */
#pragma once

#include <stdint.h>

#include "loop/scope.h"

struct pacer;

/* It goes with `scope`. `paint` runs just before the loop sleeps. */
NEVER_NULL struct pacer *pacer_create(struct scope *scope, scope_callback paint, void *context);

void pacer_request(struct pacer *pacer);
/* For what the user is waiting to see: it does not wait for the frame's end. */
void pacer_hurry(struct pacer *pacer);
/* Between those two: it waits until the last frame is at most this old. */
void pacer_shorten_frame(struct pacer *pacer, uint64_t length_ms);
/* Whether the screen is behind. */
bool pacer_is_requested(const struct pacer *pacer);
/* For an animation, which asks again each time that it is drawn. */
void pacer_request_in(struct pacer *pacer, uint64_t delay_ms);
