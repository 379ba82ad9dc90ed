/* Answers to queries. Each ignores what it does not know, and replies at most once. */
#pragma once

#include "term/emulate/state.h"

void report_csi(struct terminal *terminal, const struct sequence *sequence);
void report_dcs(struct terminal *terminal, struct span text);
/* The OSCs of term/emulate/colors.h. `fields` is what follows the number. */
void report_colors(struct terminal *terminal, int number, struct span fields, bool ends_with_bell);
/* Acts on an APC, and answers it. */
void report_kitty_graphics(struct terminal *terminal, const struct terminal_token *token);
