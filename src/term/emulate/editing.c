#include "term/emulate/editing.h"

#include "term/emulate/libvterm.h"
#include "term/emulate/print.h"
#include "term/emulate/screen.h"

static void send_count(struct terminal *terminal, int command, int count)
{
	libvterm_send_csi(terminal, command, count, PARAMETER_MISSING);
}

void editing_carriage_return(struct terminal *terminal)
{
	int left = terminal->margins.left;
	if (left > 0 && terminal->cursor.col >= left)
		libvterm_move(terminal, terminal->cursor.row, left);
	else
		libvterm_send(terminal, "\r");
}

/* Negative if the cursor is beyond that margin already. */
static int room_to_margin(const struct terminal *terminal, int command)
{
	switch (command) {
	case 'A':
		return terminal->cursor.row - terminal->margins.top;
	case 'B':
		return terminal->margins.bottom - 1 - terminal->cursor.row;
	case 'C':
		return terminal->margins.right - 1 - terminal->cursor.col;
	default:
		return terminal->cursor.col - terminal->margins.left;
	}
}

static bool within_side_margins(const struct terminal *terminal)
{
	return terminal->cursor.col >= terminal->margins.left &&
	       terminal->cursor.col < terminal->margins.right;
}

static bool within_margins(const struct terminal *terminal)
{
	return within_side_margins(terminal) && terminal->cursor.row >= terminal->margins.top &&
	       terminal->cursor.row < terminal->margins.bottom;
}

/* Moves left under reverse wrapping, as xterm has since its patch 383. */
static void move_back_across_rows(struct terminal *terminal, int count)
{
	struct margins margins = terminal->margins;
	int left = terminal->cursor.col < margins.left ? 0 : margins.left;
	int row = terminal->cursor.row;
	int col = terminal->cursor.col - clamp(count, 1, TERMINAL_MAX_SIZE) +
	          terminal->cursor.at_edge;
	for (; col < left; col += margins.right - left) {
		bool anywhere = terminal->settings.reverse_wrap_all;
		int above = anywhere && row == margins.top ? margins.bottom - 1 : row - 1;
		if (above < 0 ||
		    !(anywhere || screen_slot(terminal, above)->line.flags & LINE_WRAPPED))
			break;
		row = above;
	}
	libvterm_move(terminal, row, col < left ? left : col);
}

/* libvterm would go straight through the margins. */
void editing_move(struct terminal *terminal, int command, int count)
{
	const struct settings *settings = &terminal->settings;
	int room = room_to_margin(terminal, command);
	if (command == 'D' && !settings->no_wrap &&
	    (settings->reverse_wrap || settings->reverse_wrap_all))
		move_back_across_rows(terminal, count);
	else if (room != 0)
		send_count(terminal, command, room > 0 && room < count ? room : count);
	terminal->cursor.at_edge = false;
}

/* Beside the side margins nothing scrolls, which libvterm does not know. */
void editing_index(struct terminal *terminal, int direction)
{
	if (within_side_margins(terminal) || room_to_margin(terminal, direction) != 0)
		libvterm_send(terminal, direction == 'B' ? "\n" : "\033M");
	terminal->cursor.at_edge = false;
}

void editing_tab(struct terminal *terminal, int count)
{
	bool was_within = terminal->cursor.col < terminal->margins.right;
	if (terminal->cursor.at_edge)
		return;
	send_count(terminal, 'I', count);
	if (was_within && terminal->cursor.col >= terminal->margins.right)
		libvterm_move(terminal, terminal->cursor.row, terminal->margins.right - 1);
}

void editing_fill_for_alignment(struct terminal *terminal)
{
	char letters[TERMINAL_MAX_SIZE];
	struct span text = {memset(letters, 'E', terminal->cols), terminal->cols};
	for (int row = 0; row < terminal->rows; row++) {
		slot_clear(screen_slot(terminal, row));
		line_put_ascii(screen_row(terminal, row), 0, text, &(struct style){0});
	}
	libvterm_set_margins(terminal, whole_screen(terminal));
}

/* Erasing and scrolling leave the cursor as it is, with any pending wrap. */
static void send_in_place(struct terminal *terminal, int command, int count)
{
	bool at_edge = terminal->cursor.at_edge;
	send_count(terminal, command, count);
	terminal->cursor.at_edge = at_edge;
}

static void erase(struct terminal *terminal, int command, int which)
{
	struct cursor cursor = terminal->cursor;
	bool past_the_row = cursor.at_edge && !terminal->settings.no_wrap;
	if (command == 'J' && which == 2)
		screen_clear(terminal);
	if (command == 'J' && which == 3) {
		history_clear(terminal->history);
	} else if (which == 0 && past_the_row) {
		/* A full row keeps its last character, as when grep ends a colour there. */
		struct margins below = {cursor.row + 1, terminal->rows, 0, terminal->cols};
		screen_slot(terminal, cursor.row)->line.flags &= ~LINE_WRAPPED;
		if (command == 'J')
			screen_erase(terminal, below);
	} else if (which <= 2) {
		send_in_place(terminal, command, which);
	}
}

/* ICH and DCH. libvterm would ignore them above and below the scroll region. */
static void shift_characters(struct terminal *terminal, int count)
{
	struct cursor cursor = terminal->cursor;
	struct margins rest = {cursor.row, cursor.row + 1, cursor.col, terminal->margins.right};
	if (within_side_margins(terminal))
		screen_shift(terminal, rest, count);
	terminal->cursor.at_edge = false;
}

/* IL and DL. */
static void shift_lines(struct terminal *terminal, int command, int count)
{
	terminal->libvterm.deleting = true;
	send_count(terminal, command, count);
	terminal->libvterm.deleting = false;
	if (within_margins(terminal))
		editing_carriage_return(terminal);
}

static bool run_movement(struct terminal *terminal, const struct sequence *sequence)
{
	int command = sequence->command;
	int count = sequence_get(sequence, 0, 1);
	switch (command) {
	case 'A':
	case 'B':
	case 'C':
	case 'D':
		editing_move(terminal, command, count);
		return true;
	case 'E':
	case 'F':
		editing_move(terminal, command == 'E' ? 'B' : 'A', count);
		editing_carriage_return(terminal);
		return true;
	case 'G':
	case '`':
		send_count(terminal, 'G', count + addressable_area(terminal).left);
		return true;
	case 'H':
	case 'f':
		libvterm_send_csi(terminal, 'H', count, sequence_get(sequence, 1, 1));
		return true;
	case 'I':
		editing_tab(terminal, count);
		return true;
	case 'Z':
	case 'a':
	case 'd':
	case 'e':
		send_count(terminal, command, count);
		return true;
	default:
		return false;
	}
}

bool editing_run_csi(struct terminal *terminal, const struct sequence *sequence)
{
	int command = sequence->command;
	int count = sequence_get(sequence, 0, 1);
	switch (command) {
	case 'J':
	case 'K':
	case COMMAND('?', 0, 'J'):
	case COMMAND('?', 0, 'K'):
		erase(terminal, command & 0xff, sequence_get(sequence, 0, 0));
		return true;
	case '@':
	case 'P':
		shift_characters(terminal, command == 'P' ? count : -count);
		return true;
	case COMMAND(0, ' ', '@'):
	case COMMAND(0, ' ', 'A'):
		if (within_margins(terminal))
			screen_shift(terminal, terminal->margins,
			             (char)command == '@' ? count : -count);
		return true;
	case 'L':
	case 'M':
		shift_lines(terminal, command, count);
		return true;
	case 'S':
	case 'T':
		send_in_place(terminal, command, count);
		return true;
	case 'X':
	case COMMAND(0, '\'', '}'):
	case COMMAND(0, '\'', '~'):
		send_count(terminal, command, count);
		return true;
	case 'b':
		print_repeat(terminal, count);
		return true;
	default:
		return run_movement(terminal, sequence);
	}
}
