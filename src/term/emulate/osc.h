/* Operating system commands: titles, links, marks, the clipboard and notifications. */
#pragma once

#include "term/emulate/state.h"

void osc_run(struct terminal *terminal, const struct terminal_token *token);
/* Pushes or pops the title, if that is what the CSI asks for. */
bool osc_stack_title(struct terminal *terminal, const struct sequence *sequence);
/* Frees the titles, the directory and any unfinished notification. */
void osc_forget(struct terminal *terminal);
