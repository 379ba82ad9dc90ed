#include "term/emulate/screen.h"

#include <stdlib.h>

/* On one column a wide character sticks out, and what overwrites it leaves a blank out there. */
static void trim_overhang(struct terminal *terminal, struct line *line)
{
	if (terminal->cols == 1 && line->length > 1 && line->cells[0].width != 2)
		line_set_length(line, 1);
}

void screen_trim_overhangs(struct terminal *terminal)
{
	for (int row = 0; terminal->cols == 1 && row < terminal->rows; row++) {
		trim_overhang(terminal, grid_row(&terminal->main.grid, row));
		trim_overhang(terminal, screen_row(terminal, row));
	}
}

static inline void keep_row_in_history(struct terminal *terminal, struct slot *slot)
{
	if (slot->packed.length > 0) {
		history_push_record(terminal->history,
		                    packed_row_record(&slot->packed, &slot->line));
	} else {
		trim_overhang(terminal, &slot->line);
		history_push(terminal->history, &slot->line);
	}
}

static void keep_in_history(struct terminal *terminal, int count)
{
	for (int row = 0; row < count; row++)
		keep_row_in_history(terminal, screen_slot(terminal, row));
}

static void scroll_whole_rows(struct terminal *terminal, struct margins area, int count)
{
	bool leaves_the_top = area.top == 0 && count > 0 && !terminal->libvterm.deleting;
	if (leaves_the_top && terminal->screen == &terminal->main)
		keep_in_history(terminal, count);
	grid_scroll(&terminal->screen->grid, area.top, area.bottom, count);

	/* These two rows are no longer followed by the rest of their text. */
	if (area.top > 0)
		screen_slot(terminal, area.top - 1)->line.flags &= ~LINE_WRAPPED;
	if (count < 0)
		screen_slot(terminal, area.bottom - 1)->line.flags &= ~LINE_WRAPPED;
}

static void scroll_part_of_rows(struct terminal *terminal, struct margins area, int count)
{
	int moved = area.bottom - area.top - abs(count);
	for (int i = 0; i < moved; i++) {
		int row = count > 0 ? area.top + i : area.bottom - 1 - i;
		line_copy(screen_row(terminal, row), screen_row(terminal, row + count), area.left,
		          area.right);
	}
}

void screen_scroll(struct terminal *terminal, struct margins area, int count, uint32_t background)
{
	bool whole_rows = area.left == 0 && area.right == terminal->cols;
	count = clamp(count, area.top - area.bottom, area.bottom - area.top);
	if (whole_rows)
		scroll_whole_rows(terminal, area, count);
	else
		scroll_part_of_rows(terminal, area, count);
	if (whole_rows && background == COLOR_DEFAULT)
		return;
	int first = count > 0 ? area.bottom - count : area.top;
	for (int row = first; row < first + abs(count); row++)
		line_erase(screen_row(terminal, row), area.left, area.right, background);
}

void screen_scroll_up(struct terminal *terminal)
{
	struct margins area = terminal->margins;
	if (area.bottom - area.top < terminal->rows || terminal->pen.background != COLOR_DEFAULT) {
		screen_scroll(terminal, area, 1, terminal->pen.background);
		return;
	}
	if (terminal->screen == &terminal->main)
		keep_row_in_history(terminal, screen_slot(terminal, 0));
	grid_scroll_up(&terminal->screen->grid);
}

void screen_shift(struct terminal *terminal, struct margins area, int count)
{
	for (int row = area.top; row < area.bottom; row++)
		line_shift(screen_row(terminal, row), area.left, area.right, count,
		           terminal->pen.background);
}

/* Spares a packed row from becoming cells when all of it goes, or none. */
static void cut_row(struct slot *slot, int col)
{
	if (col == 0)
		packed_row_clear(&slot->packed);
	else if (col < slot->packed.length)
		slot_unpack(slot);
	if (col < slot->line.length)
		line_set_length(&slot->line, col);
	slot->line.flags &= ~(LINE_WRAPPED | LINE_NOTICE);
}

void screen_erase_row_from(struct terminal *terminal, int col)
{
	cut_row(screen_slot(terminal, terminal->cursor.row), col);
	if (terminal->pen.background != COLOR_DEFAULT)
		line_erase(cursor_line(terminal), col, terminal->cols, terminal->pen.background);
}

void screen_erase(struct terminal *terminal, struct margins area)
{
	uint32_t background = terminal->pen.background;
	bool to_the_end = area.right == terminal->cols;
	for (int row = area.top; row < area.bottom; row++) {
		/* The cursor's row keeps its marks: shells mark a prompt, and then clear for it. */
		if (to_the_end && area.left == 0 && row != terminal->cursor.row)
			slot_clear(screen_slot(terminal, row));
		else if (to_the_end)
			cut_row(screen_slot(terminal, row), area.left);
		if (!to_the_end || background != COLOR_DEFAULT)
			line_erase(screen_row(terminal, row), area.left, area.right, background);
	}
}

void screen_clear(struct terminal *terminal)
{
	int used = terminal->screen == &terminal->main ? grid_used_rows(&terminal->main.grid) : 0;
	if (used > 0)
		screen_slot(terminal, used - 1)->line.flags &= ~LINE_WRAPPED;
	keep_in_history(terminal, used);
	for (int row = 0; row < terminal->rows; row++)
		slot_clear(screen_slot(terminal, row));
}

void screen_switch(struct terminal *terminal, bool alternate)
{
	if (alternate == terminal->modes.alternate_screen)
		return;
	grid_finish(&terminal->alternate.grid);
	terminal->alternate = (struct screen){.saved = terminal->alternate.saved};
	if (alternate)
		grid_init(&terminal->alternate.grid, terminal->rows);
	terminal->screen = alternate ? &terminal->alternate : &terminal->main;
	terminal->modes.alternate_screen = alternate;
	terminal->modes.kitty_flags = terminal->screen->kitty_stack[terminal->screen->kitty_depth];
}
