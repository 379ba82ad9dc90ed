/* The sequences that set the outer terminal's modes, and undo them. Each function adds to `out`. */
#pragma once

#include "tty/capabilities.h"
#include "tty/device/tty.h"

void modes_enter(const struct capabilities *capabilities, struct buffer *out);
/* `from` is zero-filled just after entering. */
void modes_change_reports(const struct capabilities *capabilities, struct tty_reports from,
                          struct tty_reports to, struct buffer *out);
/* Good at any point of a frame, and whatever reports are on. */
void modes_leave(const struct capabilities *capabilities, struct buffer *out);
/* Undoes whatever a program may have set, and leaves the cursor where the shell should go on. */
void modes_reset_all(struct buffer *out);
