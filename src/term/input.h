/* Keys, the mouse, focus and pastes, as the bytes that a program asked for. Each adds to `out`. */
#pragma once

#include "term/key.h"
#include "term/model/modes.h"

/* May add nothing: few programs ask for releases. */
void input_encode_key(const struct terminal_modes *modes, struct key key, struct buffer *out);

/*
 * The position is within the program's screen. Returns false if the program does not take the
 * mouse, which is then the caller's to use. On the alternate screen the wheel sends arrows.
 */
bool input_encode_mouse(const struct terminal_modes *modes, struct mouse mouse, struct buffer *out);

void input_encode_focus(const struct terminal_modes *modes, bool focused, struct buffer *out);

/*
 * A paste of any size, cut anywhere. It gets one pair of markers if the program had asked for them
 * when it began; if not, line ends become CR, as Enter types. What could end it early (a marker,
 * or between markers Ctrl-C, Ctrl-Z and Ctrl-\) has its control replaced by a picture of it.
 */
struct paste {
	bool bracketed;
	bool after_return;
	uint8_t held; /* how many bytes of what may be a marker are held back */
	char marker[6];
};

void paste_begin(struct paste *paste, const struct terminal_modes *modes, struct buffer *out);
void paste_write(struct paste *paste, struct span text, struct buffer *out);
void paste_end(struct paste *paste, struct buffer *out);
