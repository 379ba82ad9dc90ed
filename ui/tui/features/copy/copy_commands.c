/* What copy mode's keys do. This table gives the bindings, the help and the manual. */
#include "tui/features/copy/copy_private.h"

#include <sys/param.h>

/* The arguments of actions. */
enum {
	FORWARD = 0,
	BACKWARD = 1 << 0,
	BIG = 1 << 1,
	SHORT = 1 << 2,
	HALF = 1 << 3,
	MIDDLE = 1 << 4,
};

static int sign(int how)
{
	return how & BACKWARD ? -1 : 1;
}

static void move_sideways(struct copy_mode *copy, int how)
{
	view_move(&copy->view, motion_sideways(&copy->view, how & BACKWARD));
}

static void move_line(struct copy_mode *copy, int how)
{
	view_move_lines(&copy->view, sign(how));
}

static void move_word(struct copy_mode *copy, int how)
{
	struct frozen_view *view = &copy->view;
	view_move(view, how & BACKWARD ? motion_previous_word(view, how & BIG)
	                               : motion_next_word(view, how & BIG));
}

static void move_to_word_end(struct copy_mode *copy, int how)
{
	view_move(&copy->view, motion_word_end(&copy->view, how & BIG));
}

static void move_to_line_start(struct copy_mode *copy, int how)
{
	view_move(&copy->view, motion_line_start(&copy->view, how & SHORT));
}

static void move_to_line_end(struct copy_mode *copy, int how)
{
	view_move(&copy->view, motion_line_end(&copy->view));
}

static void move_paragraph(struct copy_mode *copy, int how)
{
	view_move(&copy->view, motion_paragraph(&copy->view, how & BACKWARD));
}

static void move_in_window(struct copy_mode *copy, int how)
{
	struct frozen_view *view = &copy->view;
	int row = how & BACKWARD ? 0 : view->rows - 1;
	view_move(view, (struct position){view->top + (how & MIDDLE ? row / 2 : row), 0});
}

static void move_to_end(struct copy_mode *copy, int how)
{
	struct frozen_view *view = &copy->view;
	int64_t line = how & BACKWARD ? view_first_line(view) : view_last_line(view);
	view_move(view, (struct position){line, 0});
}

static void scroll_line(struct copy_mode *copy, int how)
{
	view_scroll(&copy->view, sign(how));
}

static void scroll_page(struct copy_mode *copy, int how)
{
	struct frozen_view *view = &copy->view;
	int lines = sign(how) * MAX(how & HALF ? view->rows / 2 : view->rows - 1, 1);
	int64_t line = view->cursor.line + lines;
	view_scroll(view, lines);
	view_move_lines(view, line - view->cursor.line);
}

static void await_character(struct copy_mode *copy, int how)
{
	copy->jump = (struct character_jump){.backward = how & BACKWARD, .stop_short = how & SHORT};
	copy->awaiting_character = true;
}

static void jump_again(struct copy_mode *copy, int how)
{
	struct character_jump jump = copy->jump;
	jump.backward ^= how & BACKWARD;
	if (jump.character != 0)
		view_move(&copy->view, motion_to_character(&copy->view, jump));
}

static void jump_to_prompt(struct copy_mode *copy, int how)
{
	struct frozen_view *view = &copy->view;
	int64_t line;
	if (extract_prompt(view->terminal, view->cursor.line, how & BACKWARD, &line))
		view_jump(view, (struct position){line, 0});
	else
		copy->remark = "the shell marked no prompt there";
}

static void ask_pattern(struct copy_mode *copy, int how)
{
	finder_prompt(&copy->finder, how & BACKWARD);
}

static void search_again(struct copy_mode *copy, int how)
{
	finder_repeat(&copy->finder, how & BACKWARD);
}

static void search_word(struct copy_mode *copy, int how)
{
	struct frozen_view *view = &copy->view;
	struct range word = extract_word(view->terminal, view->cursor);
	struct buffer text = {0};
	extract_text(view->terminal, word, 0, &text);
	if (span_trim(buffer_span(&text)).length > 0) {
		view_move(view, word.start);
		finder_find(&copy->finder, buffer_text(&text), how & BACKWARD);
	}
	buffer_finish(&text);
}

static void toggle_selection(struct copy_mode *copy, int unit)
{
	struct selection *selection = &copy->selection;
	if (selection->unit == SELECT_NOTHING)
		selection->origin = copy->view.cursor;
	selection->unit = (int)selection->unit == unit ? SELECT_NOTHING : unit;
}

static void swap_ends(struct copy_mode *copy, int how)
{
	if (copy->selection.unit == SELECT_NOTHING)
		return;
	struct position origin = copy->selection.origin;
	copy->selection.origin = copy->view.cursor;
	view_move(&copy->view, origin);
}

static void select_output(struct copy_mode *copy, int how)
{
	struct frozen_view *view = &copy->view;
	struct range output;
	if (!extract_command_output(view->terminal, view->cursor.line, &output) ||
	    position_compare(output.start, output.end) >= 0) {
		copy->remark = "the shell marked no output there";
		return;
	}
	int64_t last = output.end.line - (output.end.col == 0);
	int end = output.end.col == 0 ? terminal_cols(view->terminal) : output.end.col;
	copy->selection = (struct selection){SELECT_CHARACTERS, {last, end - 1}};
	view_jump(view, output.start);
}

static void copy_and_leave(struct copy_mode *copy, int how)
{
	copy_selection(copy);
	copy->done = true;
}

static void copy_line(struct copy_mode *copy, int how)
{
	if (copy->selection.unit == SELECT_NOTHING)
		copy->selection.origin = copy->view.cursor;
	copy->selection.unit = SELECT_LINES;
	copy_and_leave(copy, how);
}

static void refresh(struct copy_mode *copy, int how)
{
	struct frozen_view *view = &copy->view;
	int64_t row = view->cursor.line - view->top;
	struct anchor cursor = terminal_anchor(view->terminal, view->cursor);
	view_freeze(view, copy->live);
	struct position found = terminal_locate(view->terminal, cursor);
	view->top = found.line - row;
	view_move(view, found);
	copy->selection.unit = SELECT_NOTHING;
}

static void back_out(struct copy_mode *copy, int how)
{
	copy->done = copy->selection.unit == SELECT_NOTHING;
	copy->selection.unit = SELECT_NOTHING;
}

static void leave(struct copy_mode *copy, int how)
{
	copy->done = true;
}

const struct copy_action *copy_actions(void)
{
	static const struct copy_action actions[] = {
		{"left", "h Left", "Move left", move_sideways, BACKWARD, true},
		{"down", "j Down", "Move down", move_line, FORWARD, true},
		{"up", "k Up", "Move up", move_line, BACKWARD, true},
		{"right", "l Right", "Move right", move_sideways, FORWARD, true},
		{"next-word", "w C-Right", "Next word", move_word, FORWARD, true},
		{"previous-word", "b C-Left", "Previous word", move_word, BACKWARD, true},
		{"word-end", "e", "End of the word", move_to_word_end, FORWARD, true},
		{"next-big-word", "W", "Next word, by blanks", move_word, BIG, true},
		{"previous-big-word", "B", "Previous word, by blanks", move_word, BACKWARD | BIG,
	         true},
		{"big-word-end", "E", "End of the word, by blanks", move_to_word_end, BIG, true},
		{"line-start", "0 Home C-a", "Start of the line", move_to_line_start},
		{"line-text", "^", "First text on the line", move_to_line_start, SHORT},
		{"line-end", "$ End", "End of the line", move_to_line_end},
		{"jump", "f", "To a character", await_character, FORWARD},
		{"jump-back", "F", "Back to a character", await_character, BACKWARD},
		{"jump-before", "t", "Up to a character", await_character, SHORT},
		{"jump-back-after", "T", "Back up to a character", await_character,
	         BACKWARD | SHORT},
		{"jump-again", ";", "Repeat that jump", jump_again, FORWARD, true},
		{"jump-reverse", ",", "Repeat it the other way", jump_again, BACKWARD, true},
		{"previous-paragraph", "{", "Previous blank line", move_paragraph, BACKWARD, true},
		{"next-paragraph", "}", "Next blank line", move_paragraph, FORWARD, true},
		{"previous-prompt", "[", "Previous prompt", jump_to_prompt, BACKWARD, true},
		{"next-prompt", "]", "Next prompt", jump_to_prompt, FORWARD, true},
		{"window-top", "H", "Top of the pane", move_in_window, BACKWARD},
		{"window-middle", "M", "Middle of the pane", move_in_window, MIDDLE},
		{"window-bottom", "L", "Bottom of the pane", move_in_window, FORWARD},
		{"scroll-up", "C-y K C-Up", "Scroll up a line", scroll_line, BACKWARD, true},
		{"scroll-down", "C-e J C-Down", "Scroll down a line", scroll_line, FORWARD, true},
		{"half-page-up", "C-u", "Half a page up", scroll_page, BACKWARD | HALF, true},
		{"half-page-down", "C-d", "Half a page down", scroll_page, HALF, true},
		{"page-up", "PageUp C-b", "A page up", scroll_page, BACKWARD, true},
		{"page-down", "PageDown C-f", "A page down", scroll_page, FORWARD, true},
		{"top", "g", "Oldest line", move_to_end, BACKWARD},
		{"bottom", "G", "Newest line", move_to_end, FORWARD},
		{"search-forward", "/", "Search down; C-r switches to a regex", ask_pattern,
	         FORWARD},
		{"search-backward", "?", "Search up", ask_pattern, BACKWARD},
		{"search-again", "n", "Next match", search_again, FORWARD, true},
		{"search-reverse", "N", "Previous match", search_again, BACKWARD, true},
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
		{0},
	};
	return actions;
}
