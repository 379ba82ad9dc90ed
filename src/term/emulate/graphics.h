/* The sequences that carry pictures: Sixel, iTerm2's, and those of our own snapshots. */
#pragma once

#include "term/emulate/state.h"

/* A DCS. False if it is not Sixel. */
bool graphics_run_sixel(struct terminal *terminal, const struct terminal_token *token);
/* What follows "1337;" in an OSC. */
void graphics_run_iterm2(struct terminal *terminal, struct span text);
/* One of the details that term/snapshot.c writes. */
void graphics_restore(struct terminal *terminal, struct span kind, struct span text);

/* Adds base64 to the image that is arriving in parts. A bad part spoils the whole. */
void upload_add(struct terminal *terminal, struct span base64);
/* Forgets any such image, and expects another unless `kind` is UPLOAD_NONE. */
void upload_begin(struct terminal *terminal, enum upload_kind kind, struct span options);

/* For a reset. The pictures themselves stay, since history shows them. */
void graphics_reset(struct terminal *terminal);
