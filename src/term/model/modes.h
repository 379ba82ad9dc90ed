/* What a program has asked of its terminal, as far as those outside the emulator must know. */
#pragma once

#include <stdbool.h>

enum mouse_tracking {
	MOUSE_TRACKING_OFF,
	MOUSE_TRACKING_PRESSES, /* mode 9 */
	MOUSE_TRACKING_CLICKS,  /* 1000 */
	MOUSE_TRACKING_DRAGS,   /* 1002 */
	MOUSE_TRACKING_MOTION,  /* 1003 */
};

enum mouse_encoding {
	MOUSE_ENCODING_BYTES,
	MOUSE_ENCODING_UTF8,  /* mode 1005 */
	MOUSE_ENCODING_SGR,   /* 1006 */
	MOUSE_ENCODING_URXVT, /* 1015 */
};

enum kitty_flag {
	KITTY_DISAMBIGUATE = 1 << 0,
	KITTY_REPORT_EVENTS = 1 << 1,
	KITTY_REPORT_ALTERNATES = 1 << 2,
	KITTY_REPORT_ALL_KEYS = 1 << 3,
	KITTY_REPORT_TEXT = 1 << 4,
};

/* Zero-filled, these are the modes of a terminal that nothing was asked of. */
struct terminal_modes {
	bool alternate_screen;
	bool reverse_video;
	/* A frame is half drawn (mode 2026): hold off painting, but not for ever. */
	bool synchronized;
	bool application_cursor;
	bool application_keypad;
	bool backspace_is_bs; /* the key sends BS, and not DEL */
	bool newline;         /* Enter sends CR LF */
	bool bracketed_paste;
	bool focus_events;
	bool no_alternate_scroll; /* the wheel is not to send arrows on the alternate screen */
	enum mouse_tracking mouse_tracking;
	enum mouse_encoding mouse_encoding;
	int modify_other_keys; /* 0, 1 or 2 */
	unsigned kitty_flags;
};
