#include "term/emulate/fast_path.h"

#include "term/emulate/dispatch.h"
#include "term/emulate/libvterm.h"
#include "term/emulate/print.h"
#include "term/emulate/row_fast_path.h"
#include "term/emulate/screen.h"
#include "term/parse/scan.h"
#include "term/parse/sgr.h"

/* Each of the run_ functions returns how many bytes it took: 0 leaves them to the tokenizer. */
static size_t run_csi(struct terminal *terminal, struct span bytes)
{
	struct sequence sequence;
	size_t length = sequence_parse_csi(bytes, &sequence);
	if (length == 0)
		return 0;
	struct cursor cursor = terminal->cursor;
	int first = sequence_get(&sequence, 0, 0);
	if (sequence.command == 'm')
		sgr_apply(&terminal->pen, &sequence);
	else if (sequence.command == 'H' && !terminal->settings.origin)
		libvterm_move(terminal, first - 1, sequence_get(&sequence, 1, 1) - 1);
	else if (sequence.command == 'G' && !terminal->settings.origin)
		libvterm_move(terminal, cursor.row, first - 1);
	else if (sequence.command == 'K' && (first == 0 || first == 2) && !cursor.at_edge)
		screen_erase(terminal, (struct margins){cursor.row, cursor.row + 1,
		                                        first ? 0 : cursor.col, terminal->cols});
	else
		dispatch_csi(terminal, &sequence);
	terminal->after_text = false;
	return length;
}

static size_t run_line_end(struct terminal *terminal, uint8_t byte)
{
	struct cursor cursor = terminal->cursor;
	if (has_side_margins(terminal) || terminal->modes.newline)
		return 0;
	if (byte == '\r')
		cursor.col = 0;
	else if (cursor.row == terminal->margins.bottom - 1)
		screen_scroll(terminal, terminal->margins, 1, terminal->pen.background);
	else if (cursor.row < terminal->rows - 1)
		cursor.row++;
	terminal->cursor = (struct cursor){cursor.row, cursor.col};
	terminal->libvterm.cursor_stale = true;
	terminal->after_text = false;
	return 1;
}

static size_t run_text(struct terminal *terminal, struct span bytes)
{
	bool ascii = bytes.data[0] >= ' ' && bytes.data[0] < 0x7f;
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
	if (byte == ESC)
		return run_csi(terminal, bytes);
	if (byte == '\r' || byte == '\n')
		return run_line_end(terminal, byte);
	return 0;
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
