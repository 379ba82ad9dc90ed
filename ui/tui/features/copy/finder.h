/* Searching a frozen view as the pattern is typed, a slice to each turn of the loop. */
#pragma once

#include "loop/loop.h"
#include "search/search.h"
#include "tui/features/copy/frozen_view.h"
#include "tui/widgets/line_editor.h"
#include "tui/widgets/theme.h"

enum finder_status {
	FINDER_IDLE,
	FINDER_SEARCHING,
	FINDER_FOUND,
	FINDER_NO_MATCH,
	FINDER_BAD_PATTERN,
};

struct copy_search {
	struct frozen_view *view;
	struct loop_timer *timer;
	scope_callback changed;
	void *context;

	bool offers_past; /* the owner sets it; see finder_offers_past */

	bool prompting;
	struct line_editor pattern;
	char *last_pattern; /* an empty pattern stands for this one */
	bool regex;
	bool backward;
	struct position start, start_top; /* where the view was when the prompt opened */

	struct search *search; /* or NULL */
	struct error error;
	enum finder_status status;
	struct position next; /* how far the search under way has come */
	bool heading_back, wrapped;
	struct range match;
};

/* `changed` runs when a search ends on a later turn of the loop. */
void finder_init(struct copy_search *finder, struct frozen_view *view, struct scope *scope,
                 scope_callback changed, void *context);
void finder_finish(struct copy_search *finder);

void finder_prompt(struct copy_search *finder, bool backward);
/* Only while `prompting`. */
void finder_input(struct copy_search *finder, const struct input_event *event);
/* Searches for plain text, with no prompt. */
void finder_find(struct copy_search *finder, const char *text, bool backward);
/* Goes to the next match, or with `reverse` the one before. */
void finder_repeat(struct copy_search *finder, bool reverse);
/* Ends any search under way and forgets the current match: the view is going elsewhere. */
void finder_stop(struct copy_search *finder);

/* Whether the prompt has no match in a program that leaves no scrollback, and says where to look.
 */
bool finder_offers_past(const struct copy_search *finder);

void finder_draw_matches(struct copy_search *finder, struct area body, const struct theme *theme);
void finder_draw_prompt(const struct copy_search *finder, struct area body,
                        const struct theme *theme, bool focused);
/* A few words on how the last search went; "" if there is nothing to say. */
const char *finder_remark(const struct copy_search *finder);
