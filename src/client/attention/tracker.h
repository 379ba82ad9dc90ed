/* Runs term/activity.h on an attachment's terminal. No timer runs while all is still. */
#pragma once

#include "client/attention/attention.h"
#include "loop/scope.h"
#include "term/terminal.h"

struct attention_tracker;

/* Runs from the loop, and may destroy the scope. `alert`: a live sign now calls for attention. */
typedef void attention_tracker_listener(void *context, bool alert);

/* It goes with `scope`. `terminal` is borrowed for as long. */
NEVER_NULL struct attention_tracker *attention_tracker_create(struct client *client,
                                                              struct scope *scope,
                                                              const struct terminal *terminal,
                                                              attention_tracker_listener *listener,
                                                              void *context);
const struct attention *attention_tracker_attention(const struct attention_tracker *tracker);
/* Starts from what was known before the attachment: a replay has no times, and never rings. */
void attention_tracker_inherit(struct attention_tracker *tracker, const struct attention *known);

void attention_tracker_note_output(struct attention_tracker *tracker, bool replayed);
/* A notification or, if both texts are empty, a bell. */
void attention_tracker_note_alert(struct attention_tracker *tracker, const char *title,
                                  const char *body);
void attention_tracker_note_typing(struct attention_tracker *tracker, struct span bytes);
/* Clears a bell, a notification or a finished command. A question stays until it is answered. */
void attention_tracker_note_seen(struct attention_tracker *tracker);
/* With a NULL `exit`, the job is lost from sight. */
void attention_tracker_note_end(struct attention_tracker *tracker, const struct exit_status *exit);
