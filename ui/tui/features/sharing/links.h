/*
 * The share links that were made in this run. An endpoint that can serves its own, which outlast
 * the TUI; any other is relayed from here.
 */
#pragma once

#include "client/core/ref.h"

struct app;

/* Asks how to share the session or, if it has a link, what to do with that. */
void links_offer(struct app *app, const struct job_ref *job);
/* Adds a line for each link: that it has died with the TUI, or how to revoke it. */
void links_describe(struct app *app, struct buffer *out);
