#include "term/input.h"

#include <string.h>

#include "base/text.h"

enum {
	WHEEL_ARROWS = 3,
	MOUSE_MOTION_BIT = 32,
	/* The first encoding adds this to each number, to keep it clear of the controls. */
	MOUSE_OFFSET = 32,
	CONTROL_PICTURES = 0x2400,
};

static bool is_wheel(enum mouse_button button)
{
	return button >= MOUSE_WHEEL_UP && button <= MOUSE_WHEEL_RIGHT;
}

static bool is_tracked(enum mouse_tracking tracking, struct mouse mouse)
{
	if (mouse.action == MOUSE_PRESSED)
		return true;
	if (mouse.action == MOUSE_RELEASED)
		return tracking >= MOUSE_TRACKING_CLICKS && !is_wheel(mouse.button);
	return tracking >=
	       (mouse.button == MOUSE_NO_BUTTON ? MOUSE_TRACKING_MOTION : MOUSE_TRACKING_DRAGS);
}

/* A position that the encoding cannot express becomes the furthest that it can. */
static void append_mouse_number(enum mouse_encoding encoding, int number, struct buffer *out)
{
	number += MOUSE_OFFSET;
	if (encoding == MOUSE_ENCODING_UTF8)
		utf8_append(out, number);
	else
		buffer_append_byte(out, (char)(number < 0xff ? number : 0xff));
}

static void append_mouse_report(const struct terminal_modes *modes, struct mouse mouse,
                                struct buffer *out)
{
	enum mouse_encoding encoding = modes->mouse_encoding;
	bool released = mouse.action == MOUSE_RELEASED;
	int code = released && encoding != MOUSE_ENCODING_SGR ? MOUSE_NO_BUTTON : (int)mouse.button;
	if (mouse.action == MOUSE_MOVED)
		code |= MOUSE_MOTION_BIT;
	if (modes->mouse_tracking != MOUSE_TRACKING_PRESSES)
		code |= (int)(mouse.modifiers & (MOD_SHIFT | MOD_ALT | MOD_CTRL)) << 2;
	int col = mouse.col > 0 ? mouse.col + 1 : 1;
	int row = mouse.row > 0 ? mouse.row + 1 : 1;

	if (encoding == MOUSE_ENCODING_SGR) {
		buffer_printf(out, "\033[<%d;%d;%d%c", code, col, row, released ? 'm' : 'M');
	} else if (encoding == MOUSE_ENCODING_URXVT) {
		buffer_printf(out, "\033[%d;%d;%dM", code + MOUSE_OFFSET, col, row);
	} else {
		buffer_append_text(out, "\033[M");
		append_mouse_number(encoding, code, out);
		append_mouse_number(encoding, col, out);
		append_mouse_number(encoding, row, out);
	}
}

bool input_encode_mouse(const struct terminal_modes *modes, struct mouse mouse, struct buffer *out)
{
	if (modes->mouse_tracking != MOUSE_TRACKING_OFF) {
		if (is_tracked(modes->mouse_tracking, mouse))
			append_mouse_report(modes, mouse, out);
		return true;
	}
	bool scrolls = mouse.action == MOUSE_PRESSED &&
	               (mouse.button == MOUSE_WHEEL_UP || mouse.button == MOUSE_WHEEL_DOWN);
	if (!scrolls || !modes->alternate_screen || modes->no_alternate_scroll)
		return false;
	struct key arrow = {mouse.button == MOUSE_WHEEL_UP ? KEYCODE_UP : KEYCODE_DOWN};
	for (int i = 0; i < WHEEL_ARROWS; i++)
		input_encode_key(modes, arrow, out);
	return true;
}

void input_encode_focus(const struct terminal_modes *modes, bool focused, struct buffer *out)
{
	if (modes->focus_events)
		buffer_append_text(out, focused ? "\033[I" : "\033[O");
}

static const char paste_start_marker[] = "\033[200~";
static const char paste_end_marker[] = "\033[201~";

void paste_begin(struct paste *paste, const struct terminal_modes *modes, struct buffer *out)
{
	*paste = (struct paste){.bracketed = modes->bracketed_paste};
	if (paste->bracketed)
		buffer_append_text(out, paste_start_marker);
}

/* Unlike dropping a control, showing it cannot bring the bytes around it together as a marker. */
static void append_picture(char control, struct buffer *out)
{
	utf8_append(out, CONTROL_PICTURES + control);
}

static void release_held(struct paste *paste, struct buffer *out)
{
	buffer_append(out, paste->marker, paste->held);
	paste->held = 0;
}

/* Returns whether the byte may be part of a marker, and so has been dealt with. */
static bool hold_marker(struct paste *paste, char byte, struct buffer *out)
{
	if (byte != paste_start_marker[paste->held] && byte != paste_end_marker[paste->held]) {
		release_held(paste, out);
		if (byte != '\033')
			return false;
	}
	paste->marker[paste->held++] = byte;
	if (paste->held == sizeof(paste->marker)) {
		append_picture('\033', out);
		buffer_append(out, paste->marker + 1, paste->held - 1);
		paste->held = 0;
	}
	return true;
}

static void paste_byte(struct paste *paste, char byte, struct buffer *out)
{
	/* A signal makes a shell give up the paste, and run the rest as if it were typed. */
	bool signals = byte == '\003' || byte == '\032' || byte == '\034';
	bool after_return = paste->after_return;
	paste->after_return = byte == '\r';
	if (hold_marker(paste, byte, out))
		return;
	if (paste->bracketed && signals)
		append_picture(byte, out);
	else if (paste->bracketed || byte != '\n')
		buffer_append_byte(out, byte);
	else if (!after_return)
		buffer_append_byte(out, '\r');
}

void paste_write(struct paste *paste, struct span text, struct buffer *out)
{
	for (size_t at = 0; at < text.length;) {
		paste_byte(paste, text.data[at++], out);
		size_t start = at;
		while (paste->held == 0 && at < text.length && (uint8_t)text.data[at] >= ' ')
			at++;
		buffer_append(out, text.data + start, at - start);
		paste->after_return &= at == start;
	}
}

void paste_end(struct paste *paste, struct buffer *out)
{
	release_held(paste, out);
	if (paste->bracketed)
		buffer_append_text(out, paste_end_marker);
}
