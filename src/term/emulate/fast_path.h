/*
 * Nearly all output is text, colours, line ends and cursor addresses. This runs those straight from
 * the program's bytes, without the tokenizer's states or a call to libvterm, to the same effect.
 */
#pragma once

#include "term/emulate/state.h"

/* Takes what it can off the front of `bytes`. The tokenizer must be between sequences. */
void fast_path_run(struct terminal *terminal, struct span *bytes);
