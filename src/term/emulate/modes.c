#include "term/emulate/modes.h"

#include "term/emulate/colors.h"
#include "term/emulate/graphics.h"
#include "term/emulate/libvterm.h"
#include "term/emulate/screen.h"

enum {
	MODE_COLUMNS = MODE_PRIVATE + 3,
	MODE_ORIGIN = MODE_PRIVATE + 6,
	MODE_OLD_ALTERNATE = MODE_PRIVATE + 47,
	MODE_KEYPAD = MODE_PRIVATE + 66,
	MODE_SIDE_MARGINS = MODE_PRIVATE + 69,
	MODE_ALTERNATE = MODE_PRIVATE + 1047,
	MODE_SAVE_CURSOR = MODE_PRIVATE + 1048,
	MODE_SAVE_AND_ALTERNATE = MODE_PRIVATE + 1049,
	MODE_SYNCHRONIZED = MODE_PRIVATE + 2026,
	KITTY_ALL_FLAGS = 0x1f,
};

/* The modes that are no more than a flag. Each flag starts false. */
static const struct flag_mode {
	int mode;
	bool inverted;
	size_t offset;
} flag_modes[] = {
	{4, false, offsetof(struct terminal, settings.insert)},
	{20, false, offsetof(struct terminal, modes.newline)},
	{MODE_PRIVATE + 1, false, offsetof(struct terminal, modes.application_cursor)},
	{MODE_PRIVATE + 5, false, offsetof(struct terminal, modes.reverse_video)},
	{MODE_PRIVATE + 7, true, offsetof(struct terminal, settings.no_wrap)},
	{MODE_PRIVATE + 12, false, offsetof(struct terminal, settings.cursor_blinks)},
	{MODE_PRIVATE + 25, true, offsetof(struct terminal, settings.cursor_hidden)},
	{MODE_PRIVATE + 45, false, offsetof(struct terminal, settings.reverse_wrap)},
	{MODE_KEYPAD, false, offsetof(struct terminal, modes.application_keypad)},
	{MODE_PRIVATE + 67, false, offsetof(struct terminal, modes.backspace_is_bs)},
	{MODE_SIDE_MARGINS, false, offsetof(struct terminal, settings.side_margins)},
	{MODE_PRIVATE + 1004, false, offsetof(struct terminal, modes.focus_events)},
	{MODE_PRIVATE + 1007, true, offsetof(struct terminal, modes.no_alternate_scroll)},
	{MODE_PRIVATE + 1045, false, offsetof(struct terminal, settings.reverse_wrap_all)},
	{MODE_PRIVATE + 2004, false, offsetof(struct terminal, modes.bracketed_paste)},
	{MODE_SYNCHRONIZED, false, offsetof(struct terminal, modes.synchronized)},
};

/* By enum mouse_tracking and enum mouse_encoding. */
enum {
	MOUSE_CHOICES = 5
};
static const int tracking_modes[MOUSE_CHOICES] = {0, 9, 1000, 1002, 1003};
static const int encoding_modes[MOUSE_CHOICES] = {0, 1005, 1006, 1015};

static const struct flag_mode *find_flag(int mode)
{
	for (size_t i = 0; i < COUNT_OF(flag_modes); i++) {
		if (flag_modes[i].mode == mode)
			return &flag_modes[i];
	}
	return NULL;
}

static bool read_flag(const struct terminal *terminal, const struct flag_mode *flag)
{
	return *(const bool *)((const char *)terminal + flag->offset);
}

/* The mode's index, or 0. */
static unsigned find_choice(const int choices[MOUSE_CHOICES], int mode)
{
	for (unsigned i = 1; i < MOUSE_CHOICES && choices[i]; i++) {
		if (MODE_PRIVATE + choices[i] == mode)
			return i;
	}
	return 0;
}

static void set_mouse_mode(struct terminal_modes *modes, int mode, bool on)
{
	unsigned tracking = find_choice(tracking_modes, mode);
	unsigned encoding = find_choice(encoding_modes, mode);
	if (tracking)
		modes->mouse_tracking = on ? tracking : MOUSE_TRACKING_OFF;
	if (encoding && (on || modes->mouse_encoding == encoding))
		modes->mouse_encoding = on ? encoding : MOUSE_ENCODING_BYTES;
}

static void set_margins_in_place(struct terminal *terminal, int top, int bottom)
{
	struct cursor cursor = terminal->cursor;
	libvterm_set_margins(terminal, (struct margins){top, bottom, 0, terminal->cols});
	libvterm_move(terminal, cursor.row, cursor.col);
}

static void switch_with_cursor(struct terminal *terminal, bool alternate)
{
	if (alternate)
		modes_save_cursor(terminal);
	screen_switch(terminal, alternate);
	if (!alternate)
		modes_restore_cursor(terminal);
	const struct saved_cursor *saved = &terminal->screen->saved;
	terminal->cursor.at_edge =
		!alternate && saved->at_edge && terminal->cursor.col == saved->col;
}

static void set_acting_mode(struct terminal *terminal, int mode, bool on)
{
	switch (mode) {
	case MODE_COLUMNS:
		/* The width is not the program's to choose, but it counts on the side effects. */
		screen_clear(terminal);
		libvterm_set_margins(terminal, whole_screen(terminal));
		break;
	case MODE_ORIGIN:
		libvterm_set_origin(terminal, on);
		break;
	case MODE_OLD_ALTERNATE:
	case MODE_ALTERNATE:
		screen_switch(terminal, on);
		break;
	case MODE_SAVE_CURSOR:
		(on ? modes_save_cursor : modes_restore_cursor)(terminal);
		break;
	case MODE_SAVE_AND_ALTERNATE:
		switch_with_cursor(terminal, on);
		break;
	default:
		set_mouse_mode(&terminal->modes, mode, on);
	}
}

void modes_set_mode(struct terminal *terminal, int mode, bool on)
{
	bool frame_begins = mode == MODE_SYNCHRONIZED && on && !terminal->modes.synchronized;
	if (frame_begins && terminal->callbacks.synchronizing)
		terminal->callbacks.synchronizing(terminal->context);
	if (mode == MODE_SIDE_MARGINS && !on && has_side_margins(terminal))
		set_margins_in_place(terminal, terminal->margins.top, terminal->margins.bottom);

	const struct flag_mode *flag = find_flag(mode);
	if (flag)
		*(bool *)((char *)terminal + flag->offset) = on != flag->inverted;
	else
		set_acting_mode(terminal, mode, on);
}

static enum mode_state state_of(bool on)
{
	return on ? MODE_SET : MODE_RESET;
}

static bool is_listed(const uint16_t *numbers, int number)
{
	while (*numbers && *numbers != number)
		numbers++;
	return *numbers != 0;
}

/* The other modes that xterm knows, and graphemes. No program can change them here. */
static enum mode_state fixed_state(int mode)
{
	static const uint16_t ansi_off[] = {1, 2, 3, 5, 7, 10, 11, 13, 14, 15, 16, 17, 18, 19, 0};
	static const uint16_t ansi_on[] = {12, 0};
	static const uint16_t private_off[] = {
		3,    4,    10,   13,   14,   18,   19,   30,   35,   38,   40,   41,   42,   44,
		46,   60,   80,   95,   1001, 1010, 1011, 1016, 1034, 1037, 1040, 1041, 1042, 1043,
		1044, 1050, 1051, 1052, 1053, 1060, 1061, 2001, 2002, 2003, 2005, 2006, 0};
	static const uint16_t private_on[] = {2, 8, 1035, 1036, 1039, 1046, 2027, 0};
	bool is_private = mode >= MODE_PRIVATE;
	if (is_listed(is_private ? private_on : ansi_on, mode % MODE_PRIVATE))
		return MODE_ALWAYS_SET;
	return is_listed(is_private ? private_off : ansi_off, mode % MODE_PRIVATE)
	               ? MODE_ALWAYS_RESET
	               : MODE_UNKNOWN;
}

enum mode_state modes_get_mode(const struct terminal *terminal, int mode)
{
	const struct flag_mode *flag = find_flag(mode);
	unsigned tracking = find_choice(tracking_modes, mode);
	unsigned encoding = find_choice(encoding_modes, mode);
	if (flag)
		return state_of(read_flag(terminal, flag) != flag->inverted);
	if (tracking)
		return state_of(terminal->modes.mouse_tracking == tracking);
	if (encoding)
		return state_of(terminal->modes.mouse_encoding == encoding);
	if (mode == MODE_OLD_ALTERNATE || mode == MODE_ALTERNATE || mode == MODE_SAVE_AND_ALTERNATE)
		return state_of(terminal->modes.alternate_screen);
	if (mode == MODE_ORIGIN)
		return state_of(terminal->settings.origin);
	return fixed_state(mode);
}

/* Its own place, or else a free one. There are more places than modes that can change. */
static struct saved_mode *find_saved(struct terminal *terminal, int number)
{
	struct saved_mode *saved = terminal->saved_modes;
	while (saved < &terminal->saved_modes[MAX_SAVED_MODES - 1] && saved->number &&
	       saved->number != number)
		saved++;
	return saved;
}

void modes_save_mode(struct terminal *terminal, int number, bool on)
{
	enum mode_state state = modes_get_mode(terminal, MODE_PRIVATE + number);
	if (state == MODE_SET || state == MODE_RESET)
		*find_saved(terminal, number) = (struct saved_mode){number, on};
}

void modes_restore_mode(struct terminal *terminal, int number)
{
	const struct saved_mode *saved = find_saved(terminal, number);
	if (number > 0 && saved->number == number &&
	    modes_get_mode(terminal, MODE_PRIVATE + number) != state_of(saved->on))
		modes_set_mode(terminal, MODE_PRIVATE + number, saved->on);
}

void modes_append_modes(const struct terminal *terminal, struct buffer *out)
{
	const struct terminal_modes *modes = &terminal->modes;
	for (size_t i = 0; i < COUNT_OF(flag_modes); i++) {
		const struct flag_mode *flag = &flag_modes[i];
		if (flag->mode == MODE_KEYPAD && modes->application_keypad)
			buffer_append_text(out, "\033="); /* tmux knows only this spelling */
		else if (read_flag(terminal, flag))
			buffer_printf(out, "\033[%s%d%c", flag->mode >= MODE_PRIVATE ? "?" : "",
			              flag->mode % MODE_PRIVATE, flag->inverted ? 'l' : 'h');
	}
	if (modes->mouse_tracking)
		buffer_printf(out, "\033[?%dh", tracking_modes[modes->mouse_tracking]);
	if (modes->mouse_encoding)
		buffer_printf(out, "\033[?%dh", encoding_modes[modes->mouse_encoding]);
	if (modes->modify_other_keys)
		buffer_printf(out, "\033[>4;%dm", modes->modify_other_keys);
	if (terminal->settings.cursor_shape)
		buffer_printf(out, "\033[%d q", (int)terminal->settings.cursor_shape);
	for (int i = 0; i < MAX_SAVED_MODES && terminal->saved_modes[i].number; i++)
		buffer_printf(out, "\033]%d;saved;%d;%d\033\\", OSC_SNAPSHOT,
		              terminal->saved_modes[i].number, terminal->saved_modes[i].on);
}

void modes_change_keyboard(struct terminal *terminal, const struct sequence *sequence)
{
	enum {
		ADD = 2,
		REMOVE = 3
	};
	uint8_t *stack = terminal->screen->kitty_stack;
	int depth = terminal->screen->kitty_depth;
	unsigned flags = sequence_get(sequence, 0, 0) & KITTY_ALL_FLAGS;
	if (sequence->command == COMMAND('>', 0, 'u')) {
		if (depth == KITTY_STACK_SIZE - 1)
			memmove(stack, stack + 1, depth--);
		stack[++depth] = flags;
	} else if (sequence->command == COMMAND('<', 0, 'u')) {
		depth -= sequence_get(sequence, 0, 1);
		if (depth < 0)
			depth = stack[0] = 0;
	} else if (sequence_get(sequence, 1, 0) == ADD) {
		stack[depth] |= flags;
	} else {
		stack[depth] =
			sequence_get(sequence, 1, 0) == REMOVE ? stack[depth] & ~flags : flags;
	}
	terminal->screen->kitty_depth = depth;
	terminal->modes.kitty_flags = stack[depth];
}

void modes_save_cursor(struct terminal *terminal)
{
	struct saved_cursor *saved = &terminal->screen->saved;
	*saved = (struct saved_cursor){
		.row = terminal->cursor.row,
		.col = terminal->cursor.col,
		.pen = terminal->pen,
		.charsets = terminal->charsets,
		.origin = terminal->settings.origin,
		.at_edge = terminal->cursor.at_edge && terminal->cursor.col == terminal->cols - 1,
	};
	saved->pen.link = 0;
}

void modes_restore_cursor(struct terminal *terminal)
{
	const struct saved_cursor *saved = &terminal->screen->saved;
	if (saved->origin != terminal->settings.origin)
		libvterm_set_origin(terminal, saved->origin);
	libvterm_move(terminal, saved->row, saved->col);
	uint32_t link = terminal->pen.link;
	terminal->pen = saved->pen;
	terminal->pen.link = link;
	terminal->charsets = saved->charsets;
}

void modes_soft_reset(struct terminal *terminal)
{
	struct cursor cursor = terminal->cursor;
	libvterm_set_origin(terminal, false);
	terminal->cursor = cursor;
	set_margins_in_place(terminal, 0, terminal->rows);
	terminal->settings = (struct settings){0};
	terminal->pen = (struct style){0};
	terminal->charsets = (struct charsets){0};
	terminal->screen->saved = (struct saved_cursor){0};
	terminal->modes.application_cursor = false;
	terminal->modes.application_keypad = false;
}

void modes_reset(struct terminal *terminal)
{
	screen_switch(terminal, false);
	screen_clear(terminal);
	modes_soft_reset(terminal);
	terminal->main = (struct screen){.grid = terminal->main.grid};
	terminal->alternate.saved = (struct saved_cursor){0};
	terminal->modes = (struct terminal_modes){0};
	memset(terminal->saved_modes, 0, sizeof(terminal->saved_modes));
	colors_reset(terminal);
	graphics_reset(terminal);
	terminal->cursor = (struct cursor){0};
	libvterm_finish(terminal);
	libvterm_init(terminal);
}
