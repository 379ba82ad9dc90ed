/* The terminal's state, shared by the file that holds it and the one that writes to it. */
#pragma once

#include "loop/fd_io.h"
#include "loop/loop.h"
#include "tty/device/guard.h"
#include "tty/device/keyboard.h"
#include "tty/device/probe.h"
#include "tty/device/tty.h"
#include "tty/paint/painter.h"

enum tty_state {
	TTY_HELD,
	TTY_LENT,
	TTY_SUSPENDED, /* to be taken again as soon as the job is in the foreground */
};

struct tty {
	struct scope *scope;
	const struct tty_callbacks *callbacks;
	void *context;
	enum tty_state state;
	struct loop_timer *background_timer;
	struct job_interrupts interrupts; /* ignored from lending until it is held again */

	struct capabilities capabilities;
	struct probe probe;
	struct tty_reports reports;
	char *title;

	struct keyboard *keyboard;

	struct canvas *canvas;
	struct painter *painter;
	struct gallery *gallery;
	struct picture_settings pictures;
	struct fd_writer *writer; /* NULL unless held */
	struct buffer outgoing;   /* empty between calls */
	bool frame_due;
	int due_row; /* if not negative, the one row in which that frame can differ from the last */
	size_t unfenced_bytes;
	struct loop_timer *fence_timer;

	uint64_t next_bell_ms;
	struct loop_timer *copy_timer; /* while it runs, only the newest copy is kept */
	struct buffer next_copy;
	bool copy_due;
	struct scope *copy_tools;
};

/* Sends `outgoing`, or drops it if the terminal is not held. */
void tty_send(struct tty *tty);
/* Paints the frame that is due, if there is one and the terminal has caught up. */
void tty_catch_up(void *context);
/* For when fences go unanswered: carries on as if they had been. */
void tty_stop_waiting(void *context);
/* The copy timer's callback. */
void tty_copy_when_due(void *context);
