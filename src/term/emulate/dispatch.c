#include "term/emulate/dispatch.h"

#include "term/emulate/editing.h"
#include "term/emulate/graphics.h"
#include "term/emulate/libvterm.h"
#include "term/emulate/modes.h"
#include "term/emulate/osc.h"
#include "term/emulate/print.h"
#include "term/emulate/reports.h"
#include "term/parse/sgr.h"

enum {
	SHIFT_OUT = 0x0e,
	SHIFT_IN = 0x0f,
};

static void line_feed(struct terminal *terminal, bool and_return)
{
	editing_index(terminal, 'B');
	if (and_return)
		editing_carriage_return(terminal);
}

static void run_control(struct terminal *terminal, uint32_t control)
{
	switch (control) {
	case '\a':
		if (terminal->callbacks.bell)
			terminal->callbacks.bell(terminal->context);
		break;
	case '\b':
		editing_move(terminal, 'D', 1);
		break;
	case '\t':
		editing_tab(terminal, 1);
		break;
	case '\n':
	case '\v':
	case '\f':
		line_feed(terminal, terminal->modes.newline);
		break;
	case '\r':
		editing_carriage_return(terminal);
		break;
	case SHIFT_OUT:
	case SHIFT_IN:
		terminal->charsets.active = control == SHIFT_OUT;
		break;
	default:
		break;
	}
}

/* Tab stops are set and cleared without ending a pending wrap. */
static void change_tabs(struct terminal *terminal, const char *sequence)
{
	struct cursor cursor = terminal->cursor;
	libvterm_send(terminal, sequence);
	terminal->cursor = cursor;
	terminal->libvterm.custom_tabs = true;
}

static void designate_charset(struct terminal *terminal, int command)
{
	int slot = (command >> 8) - '(';
	char charset = (char)command;
	if (slot >= 0 && slot < (int)sizeof(terminal->charsets.designated))
		terminal->charsets.designated[slot] =
			charset == '0' || charset == 'A' ? charset : 0;
}

/* HP's memory lock, which terminfo calls meml and memu. */
static void lock_rows_above(struct terminal *terminal, int row)
{
	struct cursor cursor = terminal->cursor;
	struct margins margins = terminal->margins;
	if (margins.bottom - row < 2)
		return;
	margins.top = row;
	libvterm_set_margins(terminal, margins);
	libvterm_move(terminal, cursor.row, cursor.col);
}

static void run_escape(struct terminal *terminal, int command)
{
	switch (command) {
	case '7':
		modes_save_cursor(terminal);
		break;
	case '8':
		modes_restore_cursor(terminal);
		break;
	case '=':
	case '>':
		terminal->modes.application_keypad = command == '=';
		break;
	case 'D':
	case 'E':
		line_feed(terminal, command == 'E');
		break;
	case 'H':
		change_tabs(terminal, "\033H");
		break;
	case 'M':
		editing_index(terminal, 'A');
		break;
	case 'Z':
		report_csi(terminal, &(struct sequence){.command = 'c'});
		break;
	case 'c':
		modes_reset(terminal);
		break;
	case 'l':
	case 'm':
		lock_rows_above(terminal, command == 'l' ? terminal->cursor.row : 0);
		break;
	case 'n':
	case 'o':
		terminal->charsets.active = command == 'n' ? 2 : 3;
		break;
	case COMMAND(0, '#', '8'):
		editing_fill_for_alignment(terminal);
		break;
	default:
		designate_charset(terminal, command);
	}
}

static void set_margins(struct terminal *terminal, const struct sequence *sequence, bool sides)
{
	int size = sides ? terminal->cols : terminal->rows;
	int start = sequence_get(sequence, 0, 1) - 1;
	int end = clamp(sequence_get(sequence, 1, size), 1, size);
	struct margins old = terminal->margins;
	if (end - start < 2)
		return;
	libvterm_set_margins(terminal, sides ? (struct margins){old.top, old.bottom, start, end}
	                                     : (struct margins){start, end, old.left, old.right});
}

static void set_modes(struct terminal *terminal, const struct sequence *sequence)
{
	int base = sequence->command >> 16 == '?' ? MODE_PRIVATE : 0;
	bool on = (char)sequence->command == 'h';
	for (int i = 0; i < sequence->count; i++)
		modes_set_mode(terminal, base + sequence_get(sequence, i, 0), on);
}

static void save_or_restore_modes(struct terminal *terminal, const struct sequence *sequence)
{
	for (int i = 0; i < sequence->count; i++) {
		int number = sequence_get(sequence, i, 0);
		if ((char)sequence->command == 's')
			modes_save_mode(terminal, number,
			                modes_get_mode(terminal, MODE_PRIVATE + number) ==
			                        MODE_SET);
		else
			modes_restore_mode(terminal, number);
	}
}

static void run_setting(struct terminal *terminal, const struct sequence *sequence)
{
	int first = sequence_get(sequence, 0, 0);
	switch (sequence->command) {
	case 'm':
		sgr_apply(&terminal->pen, sequence);
		break;
	case 'g':
		if (first == 0 || first == 3)
			change_tabs(terminal, first == 0 ? "\033[g" : "\033[3g");
		break;
	case 'h':
	case 'l':
	case COMMAND('?', 0, 'h'):
	case COMMAND('?', 0, 'l'):
		set_modes(terminal, sequence);
		break;
	case COMMAND('?', 0, 's'):
	case COMMAND('?', 0, 'r'):
		save_or_restore_modes(terminal, sequence);
		break;
	case 'r':
		set_margins(terminal, sequence, false);
		break;
	case 's':
		if (terminal->settings.side_margins)
			set_margins(terminal, sequence, true);
		else
			modes_save_cursor(terminal);
		break;
	case 'u':
		modes_restore_cursor(terminal);
		break;
	case COMMAND('>', 0, 'u'):
	case COMMAND('<', 0, 'u'):
	case COMMAND('=', 0, 'u'):
		modes_change_keyboard(terminal, sequence);
		break;
	case COMMAND('>', 0, 'm'):
	case COMMAND('>', 0, 'n'):
		if (first == 4 || sequence->parameters[0] == PARAMETER_MISSING)
			terminal->modes.modify_other_keys =
				clamp(sequence_get(sequence, 1, 0), 0, 2);
		break;
	case COMMAND(0, ' ', 'q'):
		if (first <= CURSOR_BAR)
			terminal->settings.cursor_shape = first;
		break;
	case COMMAND(0, '!', 'p'):
		modes_soft_reset(terminal);
		break;
	default:
		if (!osc_stack_title(terminal, sequence))
			report_csi(terminal, sequence);
	}
}

void dispatch_csi(struct terminal *terminal, const struct sequence *sequence)
{
	if (!editing_run_csi(terminal, sequence))
		run_setting(terminal, sequence);
	terminal->after_text = false;
}

void dispatch_token(struct terminal *terminal, const struct terminal_token *token)
{
	switch (token->kind) {
	case TOKEN_NONE:
		break;
	case TOKEN_TEXT:
		print_ascii(terminal, token->text);
		break;
	case TOKEN_CHARACTER:
		print_character(terminal, token->code);
		break;
	case TOKEN_CSI:
		dispatch_csi(terminal, &token->sequence);
		break;
	case TOKEN_CONTROL:
		terminal->after_text = false;
		run_control(terminal, token->code);
		break;
	case TOKEN_ESCAPE:
		terminal->after_text = false;
		run_escape(terminal, token->sequence.command);
		break;
	case TOKEN_STRING:
		terminal->after_text = false;
		if (token->code == ']' && !token->cut_off)
			osc_run(terminal, token);
		else if (token->code == 'P' && !graphics_run_sixel(terminal, token))
			report_dcs(terminal, token->text);
		else if (token->code == '_')
			report_kitty_graphics(terminal, token);
		break;
	}
}
