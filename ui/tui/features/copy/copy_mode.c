#include "tui/features/copy/copy_private.h"

#include <inttypes.h>
#include <stdio.h>
#include <sys/param.h>

enum {
	LARGEST_COUNT = 9999
};

static void release(void *context)
{
	struct copy_mode *copy = context;
	finder_finish(&copy->finder);
	view_finish(&copy->view);
}

/* Follows the pane's size, and the live terminal's. */
static void fit(struct copy_mode *copy, struct area body)
{
	struct frozen_view *view = &copy->view;
	int cols = terminal_cols(copy->live);
	int rows = terminal_rows(copy->live);
	copy->body = body;
	view->cols = MAX(body.cols, 1);
	view->rows = MAX(body.rows, 1);
	if (cols != terminal_cols(view->terminal) || rows != terminal_rows(view->terminal)) {
		struct finder *finder = &copy->finder;
		struct position *const kept[] = {&copy->selection.origin, &finder->start,
		                                 &finder->start_top, &finder->next,
		                                 &finder->match.start};
		view_reflow(view, cols, rows, kept, COUNT_OF(kept));
	}
	view_move_lines(view, 0);
}

struct copy_mode *copy_mode_create(const struct copy_options *options)
{
	struct scope *scope = options->scope;
	struct copy_mode *copy = scope_alloc(scope, sizeof(*copy));
	*copy = (struct copy_mode){.live = options->terminal,
	                           .keys = options->keys,
	                           .callbacks = options->callbacks,
	                           .context = options->context};
	scope_on_destroy(scope, release, copy);
	finder_init(&copy->finder, &copy->view, scope, copy->callbacks->changed, copy->context);
	copy->drag_timer = loop_timer_create(scope, copy_continue_drag, copy);

	struct frozen_view *view = &copy->view;
	struct terminal_cursor cursor = terminal_cursor(copy->live);
	int64_t screen = terminal_screen_line(copy->live);
	int row = MAX(MIN(cursor.row - options->pan_rows, options->body.rows - 1), 0);
	int col = MAX(MIN(cursor.col - options->pan_cols, options->body.cols - 1), 0);
	view_freeze(view, copy->live);
	view->top = screen + options->pan_rows;
	view->left = options->pan_cols;
	view->cursor.line = view->top + row;
	view->wanted_col = view->left + col;
	fit(copy, options->body);
	copy_mode_switch(copy, options->start);
	return copy;
}

void copy_mode_switch(struct copy_mode *copy, enum copy_start start)
{
	copy->passing = start == COPY_START_MOUSE;
	if (start == COPY_START_SEARCH)
		finder_prompt(&copy->finder, true);
}

void copy_selection(struct copy_mode *copy)
{
	if (copy->selection.unit == SELECT_NOTHING)
		return;
	struct buffer text = {0};
	selection_text(&copy->selection, &copy->view, &text);
	copy->selection.unit = SELECT_NOTHING;
	if (text.length > 0)
		copy->callbacks->copied(copy->context, buffer_span(&text));
	buffer_finish(&text);
}

static void run_action(struct copy_mode *copy, const struct copy_action *action, int count)
{
	for (int i = 0; i < (action->repeats ? count : 1); i++) {
		struct position before = copy->view.cursor;
		int64_t top = copy->view.top;
		action->run(copy, action->argument);
		if (top == copy->view.top && position_compare(before, copy->view.cursor) == 0)
			break;
	}
}

static void take_key(struct copy_mode *copy, const struct input_event *event)
{
	uint32_t character = input_character(event);
	int count = MAX(copy->count, 1);
	const struct copy_action *action = copy_keys_find(copy->keys, input_key(event));
	finder_stop(&copy->finder);
	copy->remark = NULL;
	if (copy->awaiting_character) {
		copy->awaiting_character = false;
		copy->jump.character = character;
		for (int i = 0; character != 0 && i < count; i++)
			view_move(&copy->view, motion_to_character(&copy->view, copy->jump));
	} else if (character >= '0' && character <= '9' && (!action || copy->count > 0)) {
		copy->count = MIN(copy->count * 10 + (int)(character - '0'), LARGEST_COUNT);
		return;
	} else if (action) {
		run_action(copy, action, count);
	}
	if (!copy->awaiting_character)
		copy->count = 0;
}

/* After the mouse alone the user has asked for no mode, and expects typing to be typing. */
static enum copy_result take_in_passing(struct copy_mode *copy, const struct input_event *event)
{
	uint32_t code = input_key(event).code;
	if (event->kind == INPUT_MOUSE)
		copy_take_mouse(copy, event);
	else if (code == KEYCODE_PAGE_UP || code == KEYCODE_PAGE_DOWN)
		view_scroll(&copy->view,
		            code == KEYCODE_PAGE_UP ? -copy->view.rows : copy->view.rows);
	else if (code == KEYCODE_ESCAPE)
		return COPY_LEAVE;
	else if (code != 0 || (event->kind != INPUT_KEY && event->kind != INPUT_FOCUS))
		return COPY_PASS_ON;
	bool at_bottom = copy->view.top >= terminal_screen_line(copy->view.terminal);
	return at_bottom && !copy->dragging ? COPY_LEAVE : COPY_STAY;
}

enum copy_result copy_mode_input(struct copy_mode *copy, const struct input_event *event)
{
	fit(copy, copy->body);
	if (copy->passing)
		return take_in_passing(copy, event);
	if (event->kind == INPUT_MOUSE)
		copy_take_mouse(copy, event);
	else if (copy->finder.prompting)
		finder_input(&copy->finder, event);
	else if (input_key(event).code != 0)
		take_key(copy, event);
	return copy->done ? COPY_LEAVE : COPY_STAY;
}

static void draw_position(const struct copy_mode *copy, const struct theme *theme)
{
	const struct frozen_view *view = &copy->view;
	int64_t distance = view_distance(view);
	const char *remark = copy->remark ? copy->remark : finder_remark(&copy->finder);
	if (copy->finder.prompting)
		remark = "";
	char text[128];
	snprintf(text, sizeof(text), " %s%s%" PRId64 "/%" PRId64 " ", remark, *remark ? "  " : "",
	         distance, distance + view->top - view_first_line(view));
	bool hides_cursor = !copy->passing && view->cursor.line == view->top &&
	                    view->cursor.col - view->left >= view->cols - drawn_width(text);
	if (!hides_cursor && !(copy->passing && distance == 0))
		area_text_right(copy->body, 0, theme->badge_warning, text);
}

void copy_mode_draw(struct copy_mode *copy, struct area body, const struct theme *theme,
                    bool focused)
{
	struct frozen_view *view = &copy->view;
	fit(copy, body);
	area_terminal(body, view->terminal, view->top, view->left);
	if (focused && copy->passing)
		canvas_hide_cursor(body.canvas);
	else if (focused)
		area_set_cursor(body, view->cursor.col - view->left,
		                (int)(view->cursor.line - view->top), CURSOR_BLOCK);
	finder_draw_matches(&copy->finder, body, theme);
	selection_draw(&copy->selection, view, body, theme->selection);
	draw_position(copy, theme);
	if (copy->finder.prompting)
		finder_draw_prompt(&copy->finder, body, theme, focused);
}

/* The `key` of each of `wanted` is an action's name. */
static size_t name_keys(struct copy_mode *copy, const struct hint *wanted, size_t count)
{
	size_t named = 0;
	for (size_t i = 0; i < count; i++) {
		struct key key;
		if (!copy_keys_first(copy->keys, wanted[i].key, &key))
			continue;
		copy->hint_keys[named] = key_name(key);
		copy->hints[named] = (struct hint){copy->hint_keys[named].text, wanted[i].label};
		named++;
	}
	return named;
}

const struct hint *copy_mode_hints(struct copy_mode *copy, size_t *count)
{
	static const struct hint searching[] = {
		{"Enter", "accept"}, {"C-r", "regex"}, {"Up/Down", "match"}, {"Esc", "cancel"}};
	static const struct hint selecting[] = {{"copy", "copy"},
	                                        {"cancel", "unselect"},
	                                        {"select-lines", "lines"},
	                                        {"select-block", "block"},
	                                        {"other-end", "other end"}};
	static const struct hint finding[] = {{"leave", "leave"},
	                                      {"search-again", "next"},
	                                      {"search-reverse", "previous"},
	                                      {"select", "select"},
	                                      {"search-backward", "search"}};
	static const struct hint moving[] = {{"leave", "leave"},
	                                     {"select", "select"},
	                                     {"search-backward", "search"},
	                                     {"previous-prompt", "prompt"},
	                                     {"select-output", "output"},
	                                     {"refresh", "refresh"}};
	if (copy->finder.prompting) {
		*count = COUNT_OF(searching);
		return searching;
	}
	if (copy->passing)
		*count = 0;
	else if (copy->selection.unit != SELECT_NOTHING)
		*count = name_keys(copy, selecting, COUNT_OF(selecting));
	else if (copy->finder.search)
		*count = name_keys(copy, finding, COUNT_OF(finding));
	else
		*count = name_keys(copy, moving, COUNT_OF(moving));
	return copy->hints;
}

bool copy_mode_is_passing(const struct copy_mode *copy)
{
	return copy->passing;
}

bool copy_last_output(const struct terminal *terminal, struct buffer *out)
{
	struct range output;
	size_t start = out->length;
	if (extract_command_output(terminal,
	                           terminal_screen_line(terminal) + terminal_rows(terminal) - 1,
	                           &output))
		extract_text(terminal, output, 0, out);
	return out->length > start;
}
