/* What each control and sequence does. Those that are not known do nothing. */
#pragma once

#include "term/emulate/state.h"

void dispatch_token(struct terminal *terminal, const struct terminal_token *token);
void dispatch_csi(struct terminal *terminal, const struct sequence *sequence);
