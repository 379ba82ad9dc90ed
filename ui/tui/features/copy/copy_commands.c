/* What copy mode's keys do. A run's state is the copy mode, and it has no app. */
#include "tui/features/copy/copy_private.h"

#include <sys/param.h>

/* The variants of commands. */
enum {
	FORWARD = 0,
	BACKWARD = 1 << 0,
	BIG = 1 << 1,
	SHORT = 1 << 2,
	HALF = 1 << 3,
	MIDDLE = 1 << 4,
};

static struct frozen_view *view_of(struct command_run *run)
{
	return &((struct copy_mode *)run->state)->view;
}

static int sign(int how)
{
	return how & BACKWARD ? -1 : 1;
}

static void move_sideways(struct command_run *run)
{
	frozen_move(view_of(run), motion_sideways(view_of(run), run->variant & BACKWARD));
}

static void move_line(struct command_run *run)
{
	frozen_move_lines(view_of(run), sign(run->variant));
}

static void move_word(struct command_run *run)
{
	struct frozen_view *view = view_of(run);
	frozen_move(view, run->variant & BACKWARD ? motion_previous_word(view, run->variant & BIG)
	                                          : motion_next_word(view, run->variant & BIG));
}

static void move_to_word_end(struct command_run *run)
{
	frozen_move(view_of(run), motion_word_end(view_of(run), run->variant & BIG));
}

static void move_to_line_start(struct command_run *run)
{
	frozen_move(view_of(run), motion_line_start(view_of(run), run->variant & SHORT));
}

static void move_to_line_end(struct command_run *run)
{
	frozen_move(view_of(run), motion_line_end(view_of(run)));
}

static void move_paragraph(struct command_run *run)
{
	frozen_move(view_of(run), motion_paragraph(view_of(run), run->variant & BACKWARD));
}

static void move_in_window(struct command_run *run)
{
	struct frozen_view *view = view_of(run);
	int row = run->variant & BACKWARD ? 0 : view->rows - 1;
	frozen_move(view,
	            (struct position){view->top + (run->variant & MIDDLE ? row / 2 : row), 0});
}

static void move_to_end(struct command_run *run)
{
	struct frozen_view *view = view_of(run);
	int64_t line = run->variant & BACKWARD ? frozen_first_line(view) : frozen_last_line(view);
	frozen_move(view, (struct position){line, 0});
}

static void scroll_line(struct command_run *run)
{
	frozen_scroll(view_of(run), sign(run->variant));
}

static void scroll_page(struct command_run *run)
{
	struct frozen_view *view = view_of(run);
	int lines =
		sign(run->variant) * MAX(run->variant & HALF ? view->rows / 2 : view->rows - 1, 1);
	int64_t line = view->cursor.line + lines;
	frozen_scroll(view, lines);
	frozen_move_lines(view, line - view->cursor.line);
}

static void await_character(struct command_run *run)
{
	struct copy_mode *copy = run->state;
	copy->jump = (struct character_jump){.backward = run->variant & BACKWARD,
	                                     .stop_short = run->variant & SHORT};
	copy->awaiting_character = true;
}

static void jump_again(struct command_run *run)
{
	struct copy_mode *copy = run->state;
	struct character_jump jump = copy->jump;
	jump.backward ^= run->variant & BACKWARD;
	if (jump.character != 0)
		frozen_move(&copy->view, motion_to_character(&copy->view, jump));
}

static void jump_to_prompt(struct command_run *run)
{
	struct copy_mode *copy = run->state;
	struct frozen_view *view = &copy->view;
	int64_t line;
	if (extract_prompt(view->terminal, view->cursor.line, run->variant & BACKWARD, &line))
		frozen_jump(view, (struct position){line, 0});
	else
		copy->remark = "the shell marked no prompt there";
}

static void ask_pattern(struct command_run *run)
{
	struct copy_mode *copy = run->state;
	finder_prompt(&copy->finder, run->variant & BACKWARD);
}

static void search_again(struct command_run *run)
{
	struct copy_mode *copy = run->state;
	finder_repeat(&copy->finder, run->variant & BACKWARD);
}

static void search_word(struct command_run *run)
{
	struct copy_mode *copy = run->state;
	struct frozen_view *view = &copy->view;
	struct range word = extract_word(view->terminal, view->cursor);
	struct buffer text = {0};
	extract_text(view->terminal, word, 0, &text);
	if (span_trim(buffer_span(&text)).length > 0) {
		frozen_move(view, word.start);
		finder_find(&copy->finder, buffer_text(&text), run->variant & BACKWARD);
	}
	buffer_finish(&text);
}

static void toggle_selection(struct command_run *run)
{
	struct copy_mode *copy = run->state;
	struct text_selection *selection = &copy->selection;
	if (selection->unit == SELECT_NOTHING)
		selection->origin = copy->view.cursor;
	selection->unit = (int)selection->unit == run->variant ? SELECT_NOTHING : run->variant;
}

static void swap_ends(struct command_run *run)
{
	struct copy_mode *copy = run->state;
	if (copy->selection.unit == SELECT_NOTHING)
		return;
	struct position origin = copy->selection.origin;
	copy->selection.origin = copy->view.cursor;
	frozen_move(&copy->view, origin);
}

static void select_output(struct command_run *run)
{
	struct copy_mode *copy = run->state;
	struct frozen_view *view = &copy->view;
	struct range output;
	if (!extract_command_output(view->terminal, view->cursor.line, &output) ||
	    position_compare(output.start, output.end) >= 0) {
		copy->remark = "the shell marked no output there";
		return;
	}
	int64_t last = output.end.line - (output.end.col == 0);
	int end = output.end.col == 0 ? terminal_cols(view->terminal) : output.end.col;
	copy->selection = (struct text_selection){SELECT_CHARACTERS, {last, end - 1}};
	frozen_jump(view, output.start);
}

static void copy_and_leave(struct command_run *run)
{
	struct copy_mode *copy = run->state;
	copy_selection(copy);
	copy->done = true;
}

static void copy_line(struct command_run *run)
{
	struct copy_mode *copy = run->state;
	if (copy->selection.unit == SELECT_NOTHING)
		copy->selection.origin = copy->view.cursor;
	copy->selection.unit = SELECT_LINES;
	copy_and_leave(run);
}

static void refresh(struct command_run *run)
{
	struct copy_mode *copy = run->state;
	struct frozen_view *view = &copy->view;
	int64_t row = view->cursor.line - view->top;
	struct anchor cursor = terminal_anchor(view->terminal, view->cursor);
	frozen_freeze(view, copy->live);
	struct position found = terminal_locate(view->terminal, cursor);
	view->top = found.line - row;
	frozen_move(view, found);
	copy->selection.unit = SELECT_NOTHING;
}

static void back_out(struct command_run *run)
{
	struct copy_mode *copy = run->state;
	copy->done = copy->selection.unit == SELECT_NOTHING;
	copy->selection.unit = SELECT_NOTHING;
}

static void leave(struct command_run *run)
{
	struct copy_mode *copy = run->state;
	copy->done = true;
}

static const struct command commands[] = {
	{"left", "h Left", "Move left", move_sideways, BACKWARD, .repeats = true},
	{"down", "j Down", "Move down", move_line, FORWARD, .repeats = true},
	{"up", "k Up", "Move up", move_line, BACKWARD, .repeats = true},
	{"right", "l Right", "Move right", move_sideways, FORWARD, .repeats = true},
	{"next-word", "w C-Right", "Next word", move_word, FORWARD, .repeats = true},
	{"previous-word", "b C-Left", "Previous word", move_word, BACKWARD, .repeats = true},
	{"word-end", "e", "End of the word", move_to_word_end, FORWARD, .repeats = true},
	{"next-big-word", "W", "Next word, by blanks", move_word, BIG, .repeats = true},
	{"previous-big-word", "B", "Previous word, by blanks", move_word, BACKWARD | BIG,
         .repeats = true},
	{"big-word-end", "E", "End of the word, by blanks", move_to_word_end, BIG, .repeats = true},
	{"line-start", "0 Home C-a", "Start of the line", move_to_line_start},
	{"line-text", "^", "First text on the line", move_to_line_start, SHORT},
	{"line-end", "$ End", "End of the line", move_to_line_end},
	{"jump", "f", "To a character", await_character, FORWARD},
	{"jump-back", "F", "Back to a character", await_character, BACKWARD},
	{"jump-before", "t", "Up to a character", await_character, SHORT},
	{"jump-back-after", "T", "Back up to a character", await_character, BACKWARD | SHORT},
	{"jump-again", ";", "Repeat that jump", jump_again, FORWARD, .repeats = true},
	{"jump-reverse", ",", "Repeat it the other way", jump_again, BACKWARD, .repeats = true},
	{"previous-paragraph", "{", "Previous blank line", move_paragraph, BACKWARD,
         .repeats = true},
	{"next-paragraph", "}", "Next blank line", move_paragraph, FORWARD, .repeats = true},
	{"previous-prompt", "[", "Previous prompt", jump_to_prompt, BACKWARD, .repeats = true},
	{"next-prompt", "]", "Next prompt", jump_to_prompt, FORWARD, .repeats = true},
	{"window-top", "H", "Top of the pane", move_in_window, BACKWARD},
	{"window-middle", "M", "Middle of the pane", move_in_window, MIDDLE},
	{"window-bottom", "L", "Bottom of the pane", move_in_window, FORWARD},
	{"scroll-up", "C-y K C-Up", "Scroll up a line", scroll_line, BACKWARD, .repeats = true},
	{"scroll-down", "C-e J C-Down", "Scroll down a line", scroll_line, FORWARD,
         .repeats = true},
	{"half-page-up", "C-u", "Half a page up", scroll_page, BACKWARD | HALF, .repeats = true},
	{"half-page-down", "C-d", "Half a page down", scroll_page, HALF, .repeats = true},
	{"page-up", "PageUp C-b", "A page up", scroll_page, BACKWARD, .repeats = true},
	{"page-down", "PageDown C-f", "A page down", scroll_page, FORWARD, .repeats = true},
	{"top", "g", "Oldest line", move_to_end, BACKWARD},
	{"bottom", "G", "Newest line", move_to_end, FORWARD},
	{"search-forward", "/", "Search down; C-r switches to a regex", ask_pattern, FORWARD},
	{"search-backward", "?", "Search up", ask_pattern, BACKWARD},
	{"search-again", "n", "Next match", search_again, FORWARD, .repeats = true},
	{"search-reverse", "N", "Previous match", search_again, BACKWARD, .repeats = true},
	{"search-word", "*", "Search down for this word", search_word, FORWARD},
	{"search-word-backward", "#", "Search up for this word", search_word, BACKWARD},
	{"select", "v Space", "Select characters", toggle_selection, SELECT_CHARACTERS},
	{"select-lines", "V", "Select lines", toggle_selection, SELECT_LINES},
	{"select-block", "C-v", "Select a block", toggle_selection, SELECT_BLOCK},
	{"select-output", "O", "Select this command's output", select_output},
	{"other-end", "o", "Go to the selection's other end", swap_ends},
	{"copy", "y Enter", "Copy the selection and leave", copy_and_leave},
	{"copy-line", "Y", "Copy whole lines and leave", copy_line},
	{"refresh", "r", "Take in the output that came meanwhile", refresh},
	{"cancel", "Escape", "End the selection, or leave", back_out},
	{"leave", "q C-c", "Leave", leave},
};

const struct command_table copy_keys = {"In copy mode", commands, COUNT_OF(commands), "copy"};
