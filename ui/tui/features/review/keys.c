/* The review view's keys and mouse. */
#include <ctype.h>
#include <string.h>
#include <sys/param.h>

#include "tui/features/review/follower.h"
#include "tui/features/review/state.h"

enum {
	WHEEL_ROWS = 3,
	MOST_FILES_TO_PICK = 10000,
};

static size_t moved(size_t place, int64_t by, size_t count)
{
	return (size_t)MAX(0, MIN((int64_t)place + by, (int64_t)count - 1));
}

static void scroll_by(struct review *review, int64_t rows)
{
	review->top = moved(review->top, rows, review->row_count);
	review->cursor = moved(review->cursor, rows, review->row_count);
}

static void go_to_file(struct review *review, size_t file)
{
	if (file != review->file && file < review->changes.files.count)
		review_open_file(review, file, ARRIVE_AT_TOP);
}

static void move(struct command_run *run)
{
	struct review *review = review_of(run->view);
	review->cursor = moved(review->cursor, run->variant, review->row_count);
}

static void page(struct command_run *run)
{
	struct review *review = review_of(run->view);
	scroll_by(review, (int64_t)run->variant * MAX(1, review->diff_area.rows - 1));
}

static void read_on(struct command_run *run)
{
	struct review *review = review_of(run->view);
	if (review->top + (size_t)review->diff_area.rows < review->row_count)
		page(run);
	else
		go_to_file(review, review->file + 1);
}

static void next_file(struct command_run *run)
{
	go_to_file(review_of(run->view), review_of(run->view)->file + (size_t)run->variant);
}

static void next_hunk(struct command_run *run)
{
	review_go_to_hunk(review_of(run->view), run->variant);
}

static void pick_file(struct command_run *run)
{
	struct review *review = review_of(run->view);
	const struct file_changes *files = &review->changes.files;
	const char *path = run_operand(run);
	for (size_t i = 0; path && i < files->count; i++)
		if (text_equals(files->items[i].path, path))
			go_to_file(review, i);
	if (path || files->count == 0)
		return;
	size_t count = MIN(files->count, MOST_FILES_TO_PICK);
	struct menu_item *items = scope_alloc(run->scope, count * sizeof(*items));
	for (size_t i = 0; i < count; i++)
		items[i] = (struct menu_item){files->items[i].path,
		                              file_change_kind_name(files->items[i].kind),
		                              .word = files->items[i].path};
	run_choose(run, &(struct menu_spec){"Go to a file", NULL, items, count, .picker = true});
}

static void next_match(struct command_run *run)
{
	struct review *review = review_of(run->view);
	if (review->pattern && review_file(review))
		review_go_to_match(review, run->variant);
}

/* Code is full of what a regular expression would take for operators, so the text is literal. */
static void search(struct command_run *run)
{
	struct review *review = review_of(run->view);
	const char *typed = run_ask(run, &(struct prompt_spec){"Search the changes"});
	if (!typed)
		return;
	struct buffer source = {0};
	bool has_capital = false;
	for (; *typed; typed++) {
		if (strchr("\\.[]{}()*+?^$|", *typed))
			buffer_append_byte(&source, '\\');
		buffer_append_byte(&source, *typed);
		has_capital |= isupper((unsigned char)*typed) != 0;
	}
	struct error error;
	struct pattern *pattern =
		source.length > 0 ? pattern_create(source.data, !has_capital, &error) : NULL;
	if (source.length > 0 && !pattern) {
		run_fail(run, &error);
	} else {
		/* A search that is under way must not go on with no pattern. */
		review->arrival = MIN(review->arrival, ARRIVE_IN_PLACE);
		pattern_release(review->pattern);
		review->pattern = pattern;
		next_match(run);
	}
	buffer_finish(&source);
}

static void refresh(struct command_run *run)
{
	follower_look_again(run->app, &run->subject.sandbox);
}

static void show_keys(struct command_run *run);

static const struct command commands[] = {
	{"down", "Down j", "Down a line", move, 1},
	{"up", "Up k", "Up a line", move, -1},
	{"page-down", "PageDown C-f", "A page down", page, 1},
	{"page-up", "PageUp C-b b", "A page up", page, -1},
	{"read-on", "Space", "A page down, and then to the next file", read_on, 1},
	{"top", "Home g", "To the file's start", move, -INT32_MAX},
	{"bottom", "End G", "To its end", move, INT32_MAX},
	{"next-hunk", "]", "To the next hunk", next_hunk, 1},
	{"previous-hunk", "[", "To the hunk before", next_hunk, -1},
	{"next-file", "Tab Right l", "To the next file", next_file, 1},
	{"previous-file", "BTab Left h", "To the file before", next_file, -1},
	{"find-file", "f", "Find a file by its name", pick_file},
	{"search", "/", "Search every file's changes", search, 1},
	{"next-match", "n", "To the next match", next_match, 1},
	{"previous-match", "N", "To the match before", next_match, -1},
	{"apply-hunk", "a", "Apply the hunk to your folder", review_apply, EXTENT_HUNK},
	{"apply-file", "A", "Apply the file", review_apply, EXTENT_FILE},
	{"apply-all", "*", "Apply every file", review_apply, EXTENT_ALL},
	{"revert-hunk", "x", "Revert the hunk in the sandbox", review_revert, EXTENT_HUNK},
	{"revert-file", "X", "Revert the file", review_revert, EXTENT_FILE},
	{"revert-all", "_", "Revert every file", review_revert, EXTENT_ALL},
	{"comment", "c Enter", "Type the line's place and a comment into the session",
         review_comment},
	{"refresh", "R", "Look at the files now", refresh},
	{"keys", "?", "These keys", show_keys},
	{"close", "q Escape", "Close", run_close_view},
};

const struct command_table review_keys = {"In the changes", commands, COUNT_OF(commands),
                                          "changes"};

static void show_keys(struct command_run *run)
{
	run_choose_key(run, "Changes", &review_keys);
}

static void take_mouse(struct review *review, const struct input_event *event)
{
	struct mouse mouse = event->mouse;
	struct area list = review->list_area, body = review->diff_area;
	bool is_in_list = area_contains(list, mouse.col, mouse.row);
	int turn = input_is_press(event, MOUSE_WHEEL_DOWN) - input_is_press(event, MOUSE_WHEEL_UP);
	if (turn && is_in_list)
		go_to_file(review, review->file + (size_t)turn);
	else if (turn)
		scroll_by(review, (int64_t)turn * WHEEL_ROWS);
	else if (input_is_press(event, MOUSE_LEFT) && is_in_list)
		go_to_file(review, review->first_file_shown + (size_t)(mouse.row - list.y));
	else if (input_is_press(event, MOUSE_LEFT) && area_contains(body, mouse.col, mouse.row))
		review->cursor = moved(review->top, mouse.row - body.y, review->row_count);
}

void review_input(struct view *view, const struct input_event *event)
{
	view_redraw(view);
	if (event->kind == INPUT_MOUSE)
		take_mouse(review_of(view), event);
	else
		run_key(view, &review_keys, event);
}

void review_hints(struct view *view, struct hint_list *list)
{
	const struct review *review = review_of(view);
	const struct hint hints[] = {
		{"close", "close"},
		{"keys", "keys"},
		{"apply-hunk apply-file", review_obstacle(review, true) ? NULL : "apply"},
		{"revert-hunk revert-file", review_obstacle(review, false) ? NULL : "revert"},
		{"comment", app_options(view->app)->read_only ? NULL : "comment"},
		{"next-file", "file"},
		{"previous-hunk next-hunk", "hunk"},
		{"search", "search"},
	};
	for (size_t i = 0; i < COUNT_OF(hints); i++)
		if (hints[i].label)
			hint_list_add_bound(list, app_keymap(view->app), &review_keys, &hints[i],
			                    1);
}
