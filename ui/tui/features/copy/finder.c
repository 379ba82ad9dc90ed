#include "tui/features/copy/finder.h"

#include <stdlib.h>

#include "tui/features/copy/selection.h"

enum {
	SLICE_LINES = 1000
};

static enum search_result search_on(struct copy_search *finder)
{
	return search_next(finder->search, finder->view->terminal, &finder->next,
	                   finder->heading_back, SLICE_LINES, &finder->match);
}

static void search_slice(struct copy_search *finder)
{
	struct frozen_view *view = finder->view;
	enum search_result result = search_on(finder);
	if (result == SEARCH_NOT_FOUND && !finder->wrapped) {
		finder->wrapped = true;
		finder->next = finder->heading_back ? (struct position){frozen_last_line(view),
		                                                        TERMINAL_MAX_SIZE}
		                                    : (struct position){frozen_first_line(view), 0};
		result = search_on(finder);
	}
	if (result == SEARCH_UNFINISHED) {
		loop_timer_start(finder->timer, 0);
	} else if (result == SEARCH_FOUND) {
		finder->status = FINDER_FOUND;
		frozen_jump(view, finder->match.start);
	} else {
		finder->status = FINDER_NO_MATCH;
	}
}

static void on_timer(void *context)
{
	struct copy_search *finder = context;
	search_slice(finder);
	if (finder->status != FINDER_SEARCHING)
		finder->changed(finder->context);
}

void finder_init(struct copy_search *finder, struct frozen_view *view, struct scope *scope,
                 scope_callback changed, void *context)
{
	*finder = (struct copy_search){.view = view, .changed = changed, .context = context};
	finder->timer = loop_timer_create(scope, on_timer, finder);
}

static void drop_search(struct copy_search *finder)
{
	if (finder->search)
		search_destroy(finder->search);
	finder->search = NULL;
}

void finder_finish(struct copy_search *finder)
{
	drop_search(finder);
	line_editor_finish(&finder->pattern);
	free(finder->last_pattern);
}

void finder_stop(struct copy_search *finder)
{
	loop_timer_stop(finder->timer);
	finder->status = FINDER_IDLE;
}

void finder_repeat(struct copy_search *finder, bool reverse)
{
	if (!finder->search)
		return;
	finder_stop(finder);
	finder->status = FINDER_SEARCHING;
	finder->heading_back = finder->backward != reverse;
	finder->wrapped = false;
	finder->next = finder->view->cursor;
	finder->next.col += !finder->heading_back;
	search_slice(finder);
}

static void search_for(struct copy_search *finder, const char *pattern)
{
	finder_stop(finder);
	drop_search(finder);
	if (!pattern || !*pattern)
		return;
	unsigned flags = SEARCH_SMART_CASE | (finder->regex ? SEARCH_REGEX : 0);
	finder->search = search_create(pattern, flags, &finder->error);
	if (finder->search)
		finder_repeat(finder, false);
	else
		finder->status = FINDER_BAD_PATTERN;
}

void finder_find(struct copy_search *finder, const char *text, bool backward)
{
	finder->regex = false;
	finder->backward = backward;
	xstrset(&finder->last_pattern, text);
	search_for(finder, text);
}

void finder_prompt(struct copy_search *finder, bool backward)
{
	search_for(finder, NULL);
	line_editor_set(&finder->pattern, "");
	finder->prompting = true;
	finder->backward = backward;
	finder->start = finder->view->cursor;
	finder->start_top = (struct position){finder->view->top, 0};
}

static void search_from_start(struct copy_search *finder, const char *pattern)
{
	finder->view->top = finder->start_top.line;
	frozen_move(finder->view, finder->start);
	search_for(finder, pattern);
}

static void accept_pattern(struct copy_search *finder)
{
	if (finder->status == FINDER_BAD_PATTERN)
		return;
	finder->prompting = false;
	if (finder->pattern.text.length > 0)
		xstrset(&finder->last_pattern, line_editor_text(&finder->pattern));
	else
		search_from_start(finder, finder->last_pattern);
}

void finder_input(struct copy_search *finder, const struct input_event *event)
{
	bool up = input_is(event, KEYCODE_UP, 0) || input_is(event, 'p', MOD_CTRL);
	bool down = input_is(event, KEYCODE_DOWN, 0) || input_is(event, 'n', MOD_CTRL);
	bool toggles = input_is(event, 'r', MOD_CTRL);
	finder->regex ^= toggles;
	if (input_is_cancel(event)) {
		finder->prompting = false;
		search_from_start(finder, NULL);
	} else if (input_is_enter(event)) {
		accept_pattern(finder);
	} else if (up || down) {
		finder_repeat(finder, up != finder->backward);
	} else if (toggles || line_editor_input(&finder->pattern, event) == EDIT_CHANGED) {
		search_from_start(finder, line_editor_text(&finder->pattern));
	}
}

bool finder_offers_past(const struct copy_search *finder)
{
	return finder->offers_past && finder->prompting && finder->status == FINDER_NO_MATCH &&
	       terminal_modes(finder->view->terminal)->alternate_screen;
}

const char *finder_remark(const struct copy_search *finder)
{
	switch (finder->status) {
	case FINDER_SEARCHING:
		return "searching…";
	case FINDER_FOUND:
		return finder->wrapped ? "wrapped round" : "";
	case FINDER_NO_MATCH:
		return finder_offers_past(finder) ? "no match; Enter searches the past"
		                                  : "no match";
	case FINDER_BAD_PATTERN:
		return finder->error.cause;
	default:
		return "";
	}
}

struct match_marker {
	const struct copy_search *finder;
	struct area body;
	const struct theme *theme;
};

static void draw_match(void *context, struct range match)
{
	const struct match_marker *marker = context;
	const struct copy_search *finder = marker->finder;
	bool current = finder->status == FINDER_FOUND &&
	               position_compare(match.start, finder->match.start) == 0;
	range_draw(match, finder->view, marker->body,
	           current ? marker->theme->current_match : marker->theme->match);
}

void finder_draw_prompt(const struct copy_search *finder, struct area body,
                        const struct theme *theme, bool focused)
{
	const struct frozen_view *view = finder->view;
	bool would_hide =
		finder->status == FINDER_FOUND && view->cursor.line == view->top + body.rows - 1;
	struct area line = area_row(body, would_hide ? 0 : body.rows - 1);
	area_fill(line, theme->bar);
	int start =
		area_printf(line, 1, 0, theme->key, "%s %s ", finder->regex ? "regex" : "search",
	                    theme_symbol(theme, finder->backward ? SYMBOL_UP : SYMBOL_DOWN));
	int end = start + drawn_width(line_editor_text(&finder->pattern)) + 2;
	area_text_right(area_part(line, end, 0, line.cols - end - 1, 1), 0, theme->warning,
	                finder_remark(finder));
	if (focused)
		line_editor_draw(&finder->pattern, area_part(line, start, 0, line.cols, 1),
		                 theme->text, false);
	else
		area_text(line, start, 0, theme->text, line_editor_text(&finder->pattern));
}

void finder_draw_matches(struct copy_search *finder, struct area body, const struct theme *theme)
{
	enum {
		/* Of a line that is read whole for every frame. */
		WHOLE_CELLS = 64 * 1024
	};
	struct match_marker marker = {finder, body, theme};
	if (finder->search)
		search_each(finder->search, finder->view->terminal, finder->view->top, body.rows,
		            WHOLE_CELLS, draw_match, &marker);
	if (finder->status == FINDER_FOUND)
		draw_match(&marker, finder->match);
}
