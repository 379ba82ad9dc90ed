/*
 * What becomes of the sandboxes of this run once the user has left. A sandbox stays on the list
 * after its last pane was closed: that is how a shell gets forgotten, and billed.
 */
#pragma once

#include "client/manage/lifetime.h"

struct app;

struct sandbox_at_stake {
	struct sandbox_ref sandbox;
	struct lifetime lifetime; /* never FATE_HARMLESS */
};

/* Zero-filled is empty. */
struct lifetimes {
	struct sandbox_at_stake *items;
	size_t count, capacity;
};

void lifetimes_finish(struct lifetimes *lifetimes);
/* Brings the app's list up to date with its panes and its inventory. */
void lifetimes_follow(struct app *app);
void lifetimes_forget(struct lifetimes *lifetimes, const struct sandbox_ref *sandbox);
/* False if the inventory cannot tell yet. */
bool lifetime_look_up(struct app *app, const struct sandbox_ref *sandbox,
                      struct lifetime *lifetime);
/* One line for each sandbox at stake. */
void lifetimes_describe(const struct lifetimes *lifetimes, struct buffer *out);
