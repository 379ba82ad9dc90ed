/*
 * Keeping up with the changes of the sandboxes that are on screen. Whoever draws them asks for them
 * in every frame, and only that makes it look again: what is not shown costs nothing. It wakes no
 * sandbox, and keeps none awake.
 */
#pragma once

#include "client/changes/changes.h"
#include "tui/core/app.h"

extern const struct feature follower_feature;

/* Borrowed until control goes back to the loop. Both are NULL until the first look has ended. */
struct followed_changes {
	const struct changes *changes; /* the last that were seen */
	const struct error *error;     /* of the last look */
	unsigned version;              /* another after each look, in any sandbox */
};

/* `closely` is for a view that shows the changes themselves, and not just their counts. */
struct followed_changes follower_get(struct app *app, const struct sandbox_ref *sandbox,
                                     bool closely);
/* The files have changed, or the user asks. A look that is under way does not count. */
void follower_look_again(struct app *app, const struct sandbox_ref *sandbox);

/* "+120 −8" against the right edge, or as much as fits whole. Returns the column it starts at. */
int line_counts_draw(struct area row, const struct theme *theme, size_t added, size_t removed);
/* The same for a sandbox. It draws nothing for one that has no changes. */
int follower_draw_counts(struct app *app, const struct sandbox_ref *sandbox, struct area row);
