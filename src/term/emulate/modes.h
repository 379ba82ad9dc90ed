/* Modes, the saved cursor and resets: what a program turns on, and expects to get back. */
#pragma once

#include "term/emulate/state.h"

/* A mode's number is as in SM, or as in DECSET plus this. */
enum {
	MODE_PRIVATE = 1 << 16
};

/* Numbered as in DECRPM. */
enum mode_state {
	MODE_UNKNOWN,
	MODE_SET,
	MODE_RESET,
	MODE_ALWAYS_SET,
	MODE_ALWAYS_RESET,
};

void modes_set_mode(struct terminal *terminal, int mode, bool on);
enum mode_state modes_get_mode(const struct terminal *terminal, int mode);
/* Adds the sequences for the modes that are not as at the start, but those that move the cursor. */
void modes_append_modes(const struct terminal *terminal, struct buffer *out);

/* The kitty protocol's push, pop and set. */
void modes_change_keyboard(struct terminal *terminal, const struct sequence *sequence);

/* XTSAVE and XTRESTORE. `number` is as in DECSET. */
void modes_save_mode(struct terminal *terminal, int number, bool on);
void modes_restore_mode(struct terminal *terminal, int number);

void modes_save_cursor(struct terminal *terminal);
void modes_restore_cursor(struct terminal *terminal);

/* DECSTR. */
void modes_soft_reset(struct terminal *terminal);
/* RIS. History stays, and gains what the main screen showed. */
void modes_reset(struct terminal *terminal);
