#include "tui/widgets/list_view.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/param.h>

#include "tui/widgets/fuzzy.h"
#include "tui/widgets/line_editor.h"
#include "tui/widgets/list_rows.h"

enum {
	WHEEL_ROWS = 3
};

enum list_command {
	GO_UP,
	GO_DOWN,
	PAGE_UP,
	PAGE_DOWN,
	GO_TOP,
	GO_BOTTOM,
	CHOOSE,
	FILTER,
};

static const struct command commands[] = {
	[GO_UP] = {"up", "Up k C-p", "Move up"},
	[GO_DOWN] = {"down", "Down j C-n", "Move down"},
	[PAGE_UP] = {"page-up", "PageUp C-b", "A page up"},
	[PAGE_DOWN] = {"page-down", "PageDown C-f", "A page down"},
	[GO_TOP] = {"top", "Home g", "To the first"},
	[GO_BOTTOM] = {"bottom", "End G", "To the last"},
	[CHOOSE] = {"choose", "Enter", "Choose it"},
	[FILTER] = {"filter", "/", "Filter the list"},
};

const struct command_table list_keys = {"In every list", commands, COUNT_OF(commands), "list"};

struct list_view {
	const struct list_source *source;
	void *context;
	size_t item_count;
	struct list_rows shown;
	size_t selected; /* a row, or LIST_NO_ITEM */
	size_t top;
	bool follow; /* keep the selection in view; the wheel lets it scroll away */
	struct line_editor filter;
	char *applied_filter;
	bool typing;
	struct area body; /* where the rows were last drawn */
};

struct list_view *list_view_create(const struct list_source *source, void *context)
{
	struct list_view *list = xmalloc(sizeof(*list));
	*list = (struct list_view){.source = source,
	                           .context = context,
	                           .selected = LIST_NO_ITEM,
	                           .follow = true,
	                           .applied_filter = xstrdup(""),
	                           .typing = source->picker};
	return list;
}

void list_view_destroy(struct list_view *list)
{
	if (!list)
		return;
	list_rows_finish(&list->shown);
	line_editor_finish(&list->filter);
	free(list->applied_filter);
	free(list);
}

static int column_count(const struct list_view *list)
{
	return list->source->column_cols ? MAX(list->body.cols / list->source->column_cols, 1) : 1;
}

/* How many rows the body has room for. */
static int page_rows(const struct list_view *list)
{
	return list->body.rows * column_count(list);
}

size_t list_view_selected(const struct list_view *list)
{
	return list->selected == LIST_NO_ITEM ? LIST_NO_ITEM
	                                      : list->shown.rows[list->selected].item;
}

static void select_row(struct list_view *list, size_t row, bool forward)
{
	list->selected = list_rows_selectable(&list->shown, row, forward);
	list->follow = true;
}

void list_view_select(struct list_view *list, size_t item)
{
	size_t row = list_rows_find(&list->shown, item);
	if (row != LIST_NO_ITEM && row != list->selected)
		select_row(list, row, true);
}

static void apply_filter(struct list_view *list)
{
	xstrset(&list->applied_filter, line_editor_text(&list->filter));
	list_rows_narrow(&list->shown, list->source, list->context, list->applied_filter);
}

void list_view_reload(struct list_view *list, size_t count)
{
	size_t item = list_view_selected(list);
	size_t old_row = item == LIST_NO_ITEM ? 0 : list->selected;
	list->item_count = count;
	list_rows_reset(&list->shown, count);
	apply_filter(list);
	size_t row = list_rows_find(&list->shown, item);
	list->selected =
		list_rows_selectable(&list->shown, row == LIST_NO_ITEM ? old_row : row, true);
}

/* Unranked, the best match can be anywhere: the selection goes to it. */
static void on_filter_changed(struct list_view *list)
{
	if (!span_starts_with(buffer_span(&list->filter.text), list->applied_filter))
		list_rows_reset(&list->shown, list->item_count);
	apply_filter(list);
	size_t best = 0;
	for (size_t row = 1; row < list->shown.count; row++) {
		if (list->shown.rows[row].score > list->shown.rows[best].score)
			best = row;
	}
	list->top = 0;
	select_row(list, best, true);
}

bool list_view_is_typing(const struct list_view *list)
{
	return list->typing;
}

const char *list_view_filter(const struct list_view *list)
{
	return list->applied_filter;
}

void list_view_clear_filter(struct list_view *list)
{
	line_editor_set(&list->filter, "");
	list->typing = list->source->picker;
	list->follow = true;
	list_view_reload(list, list->item_count);
}

static enum list_result move_by(struct list_view *list, long rows)
{
	size_t before = list->selected;
	if (before != LIST_NO_ITEM)
		select_row(list, (size_t)MAX((long)before + rows, 0), rows > 0);
	bool off_the_end = list->selected == before && labs(rows) == 1;
	return off_the_end && !list->typing ? LIST_IGNORED : LIST_HANDLED;
}

void list_view_select_next(struct list_view *list)
{
	move_by(list, 1);
}

static enum list_result take_mouse(struct list_view *list, const struct input_event *event)
{
	if (!area_contains(list->body, event->mouse.col, event->mouse.row))
		return LIST_IGNORED;
	bool up = input_is_press(event, MOUSE_WHEEL_UP);
	if (up || input_is_press(event, MOUSE_WHEEL_DOWN)) {
		list->top = up ? list->top - MIN(list->top, WHEEL_ROWS) : list->top + WHEEL_ROWS;
		list->follow = false;
		return LIST_HANDLED;
	}
	if (!input_is_press(event, MOUSE_LEFT))
		return LIST_IGNORED;
	int column = (event->mouse.col - list->body.x) * column_count(list) / list->body.cols;
	size_t row =
		list->top + (size_t)(column * list->body.rows + event->mouse.row - list->body.y);
	if (row >= list->shown.count || list->shown.rows[row].score == 0)
		return LIST_HANDLED;
	select_row(list, row, true);
	return event->clicks == 2 ? LIST_CHOSEN : LIST_CLICKED;
}

static enum list_result take_typing(struct list_view *list, const struct input_event *event)
{
	if (!list->source->picker && list->filter.text.length == 0 &&
	    input_is(event, KEYCODE_BACKSPACE, 0)) {
		list->typing = false;
		return LIST_HANDLED;
	}
	enum edit_result result = line_editor_input(&list->filter, event);
	if (result == EDIT_CHANGED)
		on_filter_changed(list);
	return result == EDIT_IGNORED ? LIST_IGNORED : LIST_HANDLED;
}

static bool has_filter_line(const struct list_view *list)
{
	return list->typing || list->filter.text.length > 0;
}

enum list_result list_view_input(struct list_view *list, const struct keymap *keymap,
                                 const struct input_event *event)
{
	bool picker = list->source->picker;
	if (event->kind == INPUT_MOUSE)
		return take_mouse(list, event);
	if (list->typing && take_typing(list, event) == LIST_HANDLED)
		return LIST_HANDLED;
	if (!picker && has_filter_line(list) && input_is_cancel(event)) {
		list_view_clear_filter(list);
		return LIST_HANDLED;
	}
	const struct command *command = keymap_find_input(keymap, &list_keys, event);
	if (command == &commands[CHOOSE]) {
		list->typing = picker;
		return list->selected == LIST_NO_ITEM ? LIST_HANDLED : LIST_CHOSEN;
	}
	/* Tab stops typing and chooses nothing, so the caller's letters work on the matches. */
	if (!picker &&
	    (list->typing ? input_is(event, KEYCODE_TAB, 0) : command == &commands[FILTER])) {
		list->typing = !list->typing;
		return LIST_HANDLED;
	}
	long page = MAX(page_rows(list) - 1, 2);
	const long rows[] = {
		[GO_UP] = -1, 1, [PAGE_UP] = -page, page, [GO_TOP] = -INT_MAX, INT_MAX};
	return command && command < &commands[CHOOSE] ? move_by(list, rows[command - commands])
	                                              : LIST_IGNORED;
}

static void scroll_into_view(struct list_view *list)
{
	size_t rows = (size_t)MAX(page_rows(list), 1);
	size_t selected = list->selected;
	if (list->follow && selected != LIST_NO_ITEM) {
		bool under_heading = selected > 0 && list->shown.rows[selected - 1].score == 0;
		list->top = MIN(list->top, selected - under_heading);
		if (selected >= list->top + rows)
			list->top = selected - rows + 1;
	}
	list->top = MIN(list->top, list->shown.count - MIN(rows, list->shown.count));
}

static void draw_filter_line(const struct list_view *list, struct area line,
                             const struct theme *theme, bool focused)
{
	char tally[48];
	snprintf(tally, sizeof(tally), " %zu/%zu", list->shown.count, list->item_count);
	int start = area_text(line, 0, 0, theme->key, list->source->picker ? "> " : "/");
	int end = line.cols > 32 ? area_text_right(line, 0, theme->muted, tally) : line.cols;
	struct area field = area_part(line, start, 0, end - start, 1);
	if (list->typing && focused)
		line_editor_draw(&list->filter, field, theme->text, false);
	else
		area_text_fitted(field, 0, 0, theme->accent, list->applied_filter);
}

static void draw_scroll_bar(const struct list_view *list, const struct theme *theme)
{
	size_t rows = (size_t)list->body.rows;
	size_t page = (size_t)page_rows(list);
	size_t length = MAX(rows * page / list->shown.count, 1);
	size_t first = list->top * (rows - length) / (list->shown.count - page);
	for (size_t row = first; row < first + length; row++)
		area_text(list->body, list->body.cols - 1, (int)row, theme->border,
		          theme_symbol(theme, SYMBOL_SCROLL_THUMB));
}

static void draw_row(const struct list_view *list, const struct list_row *row)
{
	if (list->source->draw) {
		list->source->draw(list->context, row);
		return;
	}
	const char *label = list->source->label(list->context, row->item);
	fuzzy_draw(row->area, 1, row->theme, row->theme->text, row->filter, label ? label : "");
}

void list_view_draw(struct list_view *list, struct area area, const struct theme *theme,
                    bool focused)
{
	bool picker = list->source->picker;
	bool filtering = has_filter_line(list);
	list->body = area_part(area, 0, picker, area.cols, area.rows - filtering);
	scroll_into_view(list);
	bool scrolls = list->body.rows > 0 && list->shown.count > (size_t)page_rows(list);
	int cols = (area.cols - scrolls) / column_count(list);
	for (int y = 0; y < page_rows(list) && list->top + y < list->shown.count; y++) {
		struct list_row row = {
			.area = area_part(list->body, y / list->body.rows * cols,
		                          y % list->body.rows, cols, 1),
			.theme = theme,
			.item = list->shown.rows[list->top + y].item,
			.selected = list->top + y == list->selected,
			.filter = list->applied_filter,
		};
		if (row.selected)
			area_fill(row.area, focused ? theme->selected : theme->selected_unfocused);
		draw_row(list, &row);
	}
	const char *empty_text = *list->applied_filter ? "no match" : list->source->empty_text;
	if (list->shown.count == 0 && empty_text)
		area_text_fitted(list->body, 1, 0, theme->muted, empty_text);
	if (scrolls)
		draw_scroll_bar(list, theme);
	if (filtering)
		draw_filter_line(list, area_row(area, picker ? 0 : area.rows - 1), theme, focused);
}

size_t list_view_item_at(const struct list_view *list, size_t row)
{
	return row < list->shown.count ? list->shown.rows[row].item : LIST_NO_ITEM;
}
