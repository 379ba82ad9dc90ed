/* Completing a path as a shell does: first what all candidates share, then each in turn. */
#pragma once

#include "base/strv.h"
#include "tui/widgets/theme.h"

/* Zero-filled has no candidates. */
struct tab_completion {
	char *directory;   /* as typed */
	struct strv names; /* sorted; empty, or at least two */
	size_t current;    /* counted from 1; 0 before the first turn */
};

/* Drops the candidates, and leaves it ready. */
void completion_finish(struct tab_completion *completion);
/* The folder part of a path as typed: "" or ending in "/". The caller frees it. */
NEVER_NULL char *completion_directory(const char *typed);

/* Both return the new text, for the caller to free. The first gives NULL if no name fits. */
char *completion_start(struct tab_completion *completion, const char *typed,
                       const struct strv *names);
NEVER_NULL char *completion_turn(struct tab_completion *completion, bool forward);

/* Lays the candidates out in columns, on as many of the area's rows as they need. */
void completion_draw(const struct tab_completion *completion, struct area area,
                     const struct theme *theme);
