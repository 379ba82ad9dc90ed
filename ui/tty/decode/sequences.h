/* What a terminal means by a character or a sequence: legacy, modifyOtherKeys and kitty alike. */
#pragma once

#include "tty/input.h"

struct key key_of_character(uint32_t codepoint);
/* Reads one whole CSI or SS3 sequence as a key, a mouse report or a change of focus, if it is. */
bool sequence_decode(struct span sequence, struct input_event *event);
