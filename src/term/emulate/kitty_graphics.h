/* The kitty graphics protocol: images that come in the sequence itself, without animation. */
#pragma once

#include "term/emulate/state.h"

/* An APC. Adds the answer, if one is due, to `reply`. */
void kitty_graphics_run(struct terminal *terminal, const struct terminal_token *token,
                        struct buffer *reply);
/* The newest image that a program has given this id, or NULL. */
struct image_name *kitty_graphics_find(const struct terminal *terminal, uint32_t name);
