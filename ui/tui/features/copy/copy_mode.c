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
	frozen_finish(&copy->view);
}

/* For the number of lines in the corner, which a resize leaves unknown. */
static void count_rows(void *context)
{
	struct copy_mode *copy = context;
	terminal_count_rows(copy->view.terminal);
	if (terminal_rows_are_counted(copy->view.terminal))
		copy->callbacks->changed(copy->context);
	else
		loop_timer_start(copy->count_timer, 0);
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
		struct copy_search *finder = &copy->finder;
		struct position *const kept[] = {&copy->selection.origin, &finder->start,
		                                 &finder->start_top, &finder->next,
		                                 &finder->match.start};
		frozen_reflow(view, cols, rows, kept, COUNT_OF(kept));
	}
	frozen_move_lines(view, 0);
	if (!terminal_rows_are_counted(view->terminal))
		loop_timer_start(copy->count_timer, 0);
}

struct copy_mode *copy_mode_create(const struct copy_options *options)
{
	struct scope *scope = options->scope;
	struct copy_mode *copy = scope_alloc(scope, sizeof(*copy));
	*copy = (struct copy_mode){.live = options->terminal,
	                           .keymap = options->keymap,
	                           .callbacks = options->callbacks,
	                           .context = options->context};
	scope_on_destroy(scope, release, copy);
	finder_init(&copy->finder, &copy->view, scope, copy->callbacks->changed, copy->context);
	copy->finder.offers_past = copy->callbacks->search_past != NULL;
	copy->drag_timer = loop_timer_create(scope, copy_continue_drag, copy);
	copy->count_timer = loop_timer_create(scope, count_rows, copy);

	struct frozen_view *view = &copy->view;
	struct terminal_cursor cursor = terminal_cursor(copy->live);
	int64_t screen = terminal_screen_line(copy->live);
	int row = MAX(MIN(cursor.row - options->pan_rows, options->body.rows - 1), 0);
	int col = MAX(MIN(cursor.col - options->pan_cols, options->body.cols - 1), 0);
	frozen_freeze(view, copy->live);
	view->top = screen + options->pan_rows;
	view->left = options->pan_cols;
	view->cursor.line = view->top + row;
	view->wanted_col = view->left + col;
	fit(copy, options->body);
	copy_mode_switch(copy, options->start);
	return copy;
}

static void run_once(struct copy_mode *copy, const struct command *command)
{
	if (command->line)
		copy->callbacks->command(copy->context, command);
	else
		command->act(&(struct command_run){.variant = command->variant, .state = copy});
}

void copy_mode_switch(struct copy_mode *copy, enum copy_start start)
{
	copy->mouse_only = start == COPY_START_MOUSE;
	if (start == COPY_START_SEARCH)
		finder_prompt(&copy->finder, true);
	else if (start == COPY_START_PAGE_UP)
		run_once(copy, table_command(&copy_keys, "page-up"));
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

static void run_counted(struct copy_mode *copy, const struct command *command, int count)
{
	for (int i = 0; i < (command->repeats ? count : 1); i++) {
		struct position before = copy->view.cursor;
		int64_t top = copy->view.top;
		run_once(copy, command);
		if (top == copy->view.top && position_compare(before, copy->view.cursor) == 0)
			break;
	}
}

static void take_key(struct copy_mode *copy, const struct input_event *event)
{
	uint32_t character = input_character(event);
	int count = MAX(copy->count, 1);
	const struct command *command = keymap_find(copy->keymap, &copy_keys, input_key(event));
	finder_stop(&copy->finder);
	copy->remark = NULL;
	if (copy->awaiting_character) {
		copy->awaiting_character = false;
		copy->jump.character = character;
		for (int i = 0; character != 0 && i < count; i++)
			frozen_move(&copy->view, motion_to_character(&copy->view, copy->jump));
	} else if (character >= '0' && character <= '9' && (!command || copy->count > 0)) {
		copy->count = MIN(copy->count * 10 + (int)(character - '0'), LARGEST_COUNT);
		return;
	} else if (command) {
		run_counted(copy, command, count);
	}
	if (!copy->awaiting_character)
		copy->count = 0;
}

/* After the mouse alone the user has asked for no mode, and expects typing to be typing. */
static enum copy_result take_as_mouse_only(struct copy_mode *copy, const struct input_event *event)
{
	uint32_t code = input_key(event).code;
	if (event->kind == INPUT_MOUSE)
		copy_take_mouse(copy, event);
	else if (code == KEYCODE_PAGE_UP || code == KEYCODE_PAGE_DOWN)
		frozen_scroll(&copy->view,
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
	if (copy->mouse_only)
		return take_as_mouse_only(copy, event);
	if (input_is_enter(event) && finder_offers_past(&copy->finder)) {
		copy->callbacks->search_past(copy->context, line_editor_text(&copy->finder.pattern),
		                             copy->finder.regex);
		return COPY_LEAVE;
	}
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
	int64_t distance = frozen_distance(view);
	const char *remark = copy->remark ? copy->remark : finder_remark(&copy->finder);
	if (copy->finder.prompting)
		remark = "";
	char total[24] = "?", text[128];
	if (terminal_rows_are_counted(view->terminal))
		snprintf(total, sizeof(total), "%" PRId64,
		         distance + view->top - frozen_first_line(view));
	snprintf(text, sizeof(text), " %s%s%" PRId64 "/%s ", remark, *remark ? "  " : "", distance,
	         total);
	bool hides_cursor = !copy->mouse_only && view->cursor.line == view->top &&
	                    view->cursor.col - view->left >= view->cols - drawn_width(text);
	if (!hides_cursor && !(copy->mouse_only && distance == 0))
		area_text_right(copy->body, 0, theme->badge_warning, text);
}

void copy_mode_draw(struct copy_mode *copy, struct area body, const struct theme *theme,
                    bool focused)
{
	struct frozen_view *view = &copy->view;
	fit(copy, body);
	area_terminal(body, view->terminal, view->top, view->left);
	if (focused && copy->mouse_only)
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

void copy_mode_hints(struct copy_mode *copy, struct hint_list *list)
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
	const struct keymap *keymap = copy->keymap;
	if (copy->finder.prompting)
		hint_list_add_bound(list, keymap, &copy_keys, searching, COUNT_OF(searching));
	else if (copy->mouse_only)
		return;
	else if (copy->selection.unit != SELECT_NOTHING)
		hint_list_add_bound(list, keymap, &copy_keys, selecting, COUNT_OF(selecting));
	else if (copy->finder.search)
		hint_list_add_bound(list, keymap, &copy_keys, finding, COUNT_OF(finding));
	else
		hint_list_add_bound(list, keymap, &copy_keys, moving, COUNT_OF(moving));
}

bool copy_mode_is_mouse_only(const struct copy_mode *copy)
{
	return copy->mouse_only;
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
