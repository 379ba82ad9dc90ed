#include "term/emulate/fast_path.h"

#include <sys/param.h>

#include "term/emulate/dispatch.h"
#include "term/emulate/print.h"
#include "term/emulate/row_fast_path.h"
#include "term/emulate/screen.h"
#include "term/parse/scan.h"
#include "term/parse/sgr.h"

static void move(struct terminal *terminal, int row, int col)
{
	terminal->cursor = (struct cursor){clamp(row, 0, terminal->rows - 1),
	                                   clamp(col, 0, terminal->cols - 1)};
	terminal->libvterm.cursor_stale = true;
}

static bool moves_freely(const struct terminal *terminal)
{
	return !terminal->settings.origin && !has_side_margins(terminal);
}

static bool moves_back_freely(const struct terminal *terminal)
{
	return !terminal->settings.reverse_wrap && !terminal->settings.reverse_wrap_all;
}

/* Returns false unless it is a movement that only the screen's edges limit. */
static bool run_movement(struct terminal *terminal, const struct sequence *sequence)
{
	struct cursor cursor = terminal->cursor;
	int count = sequence_get(sequence, 0, 1);
	int command = sequence->command;
	if (!moves_freely(terminal))
		return false;
	if (command == 'H')
		move(terminal, count - 1, sequence_get(sequence, 1, 1) - 1);
	else if (command == 'G')
		move(terminal, cursor.row, count - 1);
	else if (command == 'C')
		move(terminal, cursor.row, cursor.col + count);
	else if (command == 'B' && terminal->margins.bottom == terminal->rows)
		move(terminal, cursor.row + count, cursor.col);
	else if (command == 'A' && terminal->margins.top == 0)
		move(terminal, cursor.row - count, cursor.col);
	else if (command == 'D' && moves_back_freely(terminal))
		move(terminal, cursor.row, cursor.col - count);
	else
		return false;
	return true;
}

/* Each of the functions below returns how many bytes it took: 0 leaves them to the tokenizer. */
static size_t run_csi(struct terminal *terminal, struct span bytes)
{
	struct sequence sequence;
	size_t length = sequence_parse_usual_csi(bytes, &sequence);
	if (length == 0)
		length = sequence_parse_csi(bytes, &sequence);
	if (length == 0)
		return 0;
	int first = sequence_get(&sequence, 0, 0);
	if (sequence.command == 'm')
		sgr_apply_quickly(&terminal->pen, &sequence);
	else if (sequence.command == 'K' && (first == 0 || first == 2) && !terminal->cursor.at_edge)
		screen_erase_row_from(terminal, first ? 0 : terminal->cursor.col);
	else if (!run_movement(terminal, &sequence))
		dispatch_csi(terminal, &sequence);
	terminal->after_text = false;
	return length;
}

static size_t run_control(struct terminal *terminal, struct span bytes)
{
	struct cursor cursor = terminal->cursor;
	if (has_side_margins(terminal) || terminal->modes.newline)
		return 0;
	size_t length = bytes.length > 1 && bytes.data[0] == '\r' && bytes.data[1] == '\n' ? 2 : 1;
	char byte = bytes.data[length - 1];
	if (length == 2)
		cursor.col = 0;
	if (byte == '\r')
		cursor.col = 0;
	else if (byte == '\n' && cursor.row == terminal->margins.bottom - 1)
		screen_scroll_up(terminal);
	else if (byte == '\n')
		cursor.row += cursor.row < terminal->rows - 1;
	else if (byte == '\b' && moves_back_freely(terminal))
		cursor.col -= cursor.col > 0;
	else if (byte == '\t' && !terminal->libvterm.custom_tabs && !cursor.at_edge)
		cursor.col = MIN((cursor.col / TAB_WIDTH + 1) * TAB_WIDTH, terminal->cols - 1);
	else
		return 0;
	terminal->cursor = (struct cursor){cursor.row, cursor.col};
	terminal->libvterm.cursor_stale = true;
	terminal->after_text = false;
	return length;
}

static size_t run_text(struct terminal *terminal, struct span bytes)
{
	bool ascii = is_plain(bytes.data[0]);
	if (ascii && terminal->cursor.at_edge && !terminal->settings.no_wrap)
		print_wrap(terminal);
	size_t length = row_fast_path_run(terminal, bytes);
	if (length > 0)
		return length;
	if (ascii) {
		bytes.length = scan_plain(bytes);
		print_ascii(terminal, bytes);
		return bytes.length;
	}
	uint32_t codepoint;
	length = scan_character(bytes, &codepoint);
	if (length > 0)
		print_character(terminal, codepoint);
	return length;
}

static size_t run_some(struct terminal *terminal, struct span bytes)
{
	uint8_t byte = bytes.data[0];
	if (byte >= ' ')
		return run_text(terminal, bytes);
	return byte == ESC ? run_csi(terminal, bytes) : run_control(terminal, bytes);
}

void fast_path_run(struct terminal *terminal, struct span *bytes)
{
	struct span rest = *bytes;
	for (size_t taken = 1; rest.length > 0 && taken > 0;) {
		taken = run_some(terminal, rest);
		rest = (struct span){rest.data + taken, rest.length - taken};
	}
	*bytes = rest;
}
