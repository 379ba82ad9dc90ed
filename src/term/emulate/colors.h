/* The colours that a program sets, resets and asks for: OSC 4, 10 to 12, 104 and 110 to 112. */
#pragma once

#include "term/emulate/state.h"

/* Any other `number` is ignored. Adds the answers to `reply`. */
void colors_run_osc(struct terminal *terminal, int number, struct span fields, bool ends_with_bell,
                    struct buffer *reply);
/* 0xRRGGBB: what the program has set, or else what the outer terminal has. */
uint32_t colors_get(const struct terminal *terminal, int slot);
void colors_reset(struct terminal *terminal);
/* Adds the sequences that set what the program has set. */
void colors_append_changes(const struct terminal *terminal, struct buffer *out);
