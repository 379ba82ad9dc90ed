/* Keys and pastes, as the bytes that a program asked for. */
#pragma once

#include "term/input.h"
#include "tty/input.h"

/* A terminal with no better encoding sends Alt-x just as it does a quick Esc and then x. */
bool may_be_escape_and_key(const struct input_event *event);

/* Adds to `out`. Returns whether that is ready to send, which a paste is only at its end. */
bool typing_encode(const struct terminal_modes *modes, const struct input_event *event,
                   struct paste *paste, struct buffer *out);
