/* Judges one attachment's attention as things happen. No timer runs while all is still. */
#pragma once

#include "client/attention/attention.h"
#include "loop/scope.h"
#include "term/terminal.h"

struct lookout;

/* Runs from the loop, and may destroy the scope. `alert`: a live sign now calls for attention. */
typedef void lookout_listener(void *context, bool alert);

/* It goes with `scope`. `terminal` is borrowed for as long. */
NEVER_NULL struct lookout *lookout_create(struct client *client, struct scope *scope,
                                          const struct terminal *terminal,
                                          lookout_listener *listener, void *context);
const struct attention *lookout_attention(const struct lookout *lookout);
/* Starts from what was known before the attachment: a replay has no times, and never rings. */
void lookout_inherit(struct lookout *lookout, const struct attention *known);

void lookout_note_output(struct lookout *lookout, bool replayed);
void lookout_note_bell(struct lookout *lookout);
void lookout_note_notification(struct lookout *lookout, const char *title, const char *body);
void lookout_note_typing(struct lookout *lookout);
/* Clears a bell, a notification or a finished command. A question stays until it is answered. */
void lookout_note_seen(struct lookout *lookout);
/* Without `exited`, the job is lost from sight. */
void lookout_note_end(struct lookout *lookout, bool exited);
