/* Reads a terminal on the loop, and decodes what it sends. It lives as long as its scope. */
#pragma once

#include "loop/scope.h"
#include "tty/input.h"

struct keyboard;

/* They may pause the keyboard, but not destroy its scope. */
struct keyboard_callbacks {
	void (*input)(void *context, const struct input_event *event);
	void (*reply)(void *context, struct span reply);
	void (*ended)(void *context);
};

NEVER_NULL struct keyboard *keyboard_create(struct scope *scope, int fd,
                                            const struct keyboard_callbacks *callbacks,
                                            void *context);
/* Takes effect at once, also for what was read already. Nothing is delivered from inside it. */
void keyboard_pause(struct keyboard *keyboard, bool paused);
/* Whether any reply is stuck behind something else. */
bool keyboard_is_held_up(const struct keyboard *keyboard);
