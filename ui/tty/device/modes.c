#include "tty/device/modes.h"

/* CAN ends a sequence that was cut short. */
#define CANCEL_SEQUENCE "\030"
#define END_FRAME "\033[?2026l\033]8;;\033\\"
#define MOUSE_OFF "\033[?1003l\033[?1002l\033[?1000l\033[?1006l"
/* Pastes, focus, and changes between light and dark. */
#define NOTICES_ON "\033[?2004h\033[?1004h\033[?2031h"
#define NOTICES_OFF "\033[?2004l\033[?1004l\033[?2031l"
/* modifyOtherKeys, and the kitty protocol, which wins where there are both. */
#define KEYS_ON "\033[>4;2m\033[>5u"
#define KEYS_OFF "\033[<u\033[>4m\033>"
/* Setting the margins homes the cursor. */
#define WHOLE_SCREEN "\0337\033[r\0338"
#define PLAIN_TEXT "\033[0m\033[?7h\033[?25h"
#define DEFAULT_CURSOR "\033[0 q"
#define SAVE_TITLE "\033[22;0t"
#define RESTORE_TITLE "\033[23;0t"

void modes_enter(const struct capabilities *capabilities, struct buffer *out)
{
	buffer_append_text(out, capabilities->enter_screen);
	buffer_append_text(out, "\033[?7l");
	if (capabilities->tolerant)
		buffer_append_text(out, SAVE_TITLE NOTICES_ON KEYS_ON);
}

static unsigned kitty_flags(struct tty_reports reports)
{
	unsigned flags = KITTY_DISAMBIGUATE | KITTY_REPORT_ALTERNATES |
	                 (reports.kitty_flags & (KITTY_REPORT_EVENTS | KITTY_REPORT_ALL_KEYS));
	return flags & KITTY_REPORT_ALL_KEYS ? flags | KITTY_REPORT_TEXT : flags;
}

void modes_change_reports(const struct capabilities *capabilities, struct tty_reports from,
                          struct tty_reports to, struct buffer *out)
{
	if (!capabilities->tolerant)
		return;
	if (from.mouse != to.mouse || from.mouse_motion != to.mouse_motion) {
		buffer_append_text(out, MOUSE_OFF);
		if (to.mouse)
			buffer_append_text(out, "\033[?1000h\033[?1002h\033[?1006h");
		if (to.mouse && to.mouse_motion)
			buffer_append_text(out, "\033[?1003h");
	}
	if (from.application_keypad != to.application_keypad)
		buffer_append_text(out, to.application_keypad ? "\033=" : "\033>");
	if (kitty_flags(from) != kitty_flags(to))
		buffer_printf(out, "\033[=%uu", kitty_flags(to));
}

void modes_leave(const struct capabilities *capabilities, struct buffer *out)
{
	if (capabilities->tolerant)
		buffer_append_text(out, CANCEL_SEQUENCE END_FRAME MOUSE_OFF NOTICES_OFF KEYS_OFF
		                                DEFAULT_CURSOR RESTORE_TITLE);
	buffer_append_text(out, "\033[r" PLAIN_TEXT "\033[H\033[K\033[B\033[J\033[H");
	buffer_append_text(out, capabilities->leave_screen);
}

void modes_reset_all(struct buffer *out)
{
	buffer_append_text(out, CANCEL_SEQUENCE END_FRAME);
	/* Each screen has its own stack of kitty flags. Entering the alternate one first makes it
	 * safe to leave: otherwise the cursor could go back to where some program once saved it. */
	buffer_append_text(out, "\033[<99u\033[?1049h\033[?1049l\033[<99u\033[=0u\033[>4m");
	buffer_append_text(out, MOUSE_OFF "\033[?9l\033[?1005l\033[?1015l\033[?1016l" NOTICES_OFF);
	/* Cursor keys, keypad, reverse video, insertion, newline mode and the character set. */
	buffer_append_text(out, "\033[?1l\033>\033[?5l\033[4l\033[20l\033(B\017");
	buffer_append_text(out, WHOLE_SCREEN PLAIN_TEXT DEFAULT_CURSOR);
}
