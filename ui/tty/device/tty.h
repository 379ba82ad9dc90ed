/*
 * The outer terminal, taken over for a full-screen interface. Its modes are put back when it is
 * closed or suspended, and when the process exits, is killed or crashes. Only one terminal can be
 * held at a time. A callback may do anything but close the terminal.
 */
#pragma once

#include "base/error.h"
#include "tty/canvas.h"
#include "tty/input.h"

struct loop;
struct tty;

struct tty_callbacks {
	void (*input)(void *context, const struct input_event *event);
	/* After a resize or a resume the canvas is blank, and may have a new size. */
	void (*resized)(void *context);
	/* `tty_palette` has news. */
	void (*palette_changed)(void *context);
	/* Time to leave: SIGTERM, SIGINT, or SIGHUP, also for a terminal that is gone. */
	void (*ended)(void *context, int signal_number);
};

/* What the interface wants reported. Zero-filled is keys, pastes and focus. */
struct tty_reports {
	bool mouse;        /* buttons, the wheel and drags */
	bool mouse_motion; /* also movement with no button down */
	bool application_keypad;
	unsigned kitty_flags; /* those of the focused program, which may want key releases */
};

/* Fails when stdin or stdout is no terminal, or one that cannot move its cursor. */
struct tty *tty_open(struct loop *loop, const struct tty_callbacks *callbacks, void *context,
                     struct error *error);
void tty_close(struct tty *tty);

/* The next frame, of the terminal's size. It keeps what was drawn on it. */
struct canvas *tty_canvas(struct tty *tty);
/* Shows the canvas: now, or as it is by then once a slow terminal has caught up. Never blocks. */
void tty_present(struct tty *tty);
/* The same, and quicker, where only that row has been drawn on since it was last presented. */
void tty_present_row(struct tty *tty, int row);
/* Makes the next frame paint every cell, for when something else wrote on the screen. */
void tty_invalidate(struct tty *tty);

/* Cheap when nothing changes, so it can be called for every frame. */
void tty_set_reports(struct tty *tty, struct tty_reports reports);

/* Whether the locale is UTF-8. If not, only ASCII is painted. */
bool tty_has_unicode(const struct tty *tty);
/* The terminal's own colours, as far as it has told them. */
const struct outer_palette *tty_palette(const struct tty *tty);

/* The texts may come from a sandbox. A title is cheap to set again. */
void tty_set_title(struct tty *tty, const char *title);
/* Bells in quick succession sound as one. */
void tty_bell(struct tty *tty);
/* A desktop notification, in whichever way this terminal takes them. */
void tty_notify(struct tty *tty, const char *title, const char *body);
/*
 * To the system clipboard, by every route there is. Fails if none can take the text. Of copies in
 * quick succession only the first and the last get there.
 */
bool tty_copy(struct tty *tty, struct span text, struct error *error);

/* Stops this job as Ctrl-Z would, and returns once the shell has resumed it. */
void tty_suspend(struct tty *tty);
/*
 * Gives the terminal back as it was found, for a program such as an editor, and takes it again.
 * The loop keeps running between the two, with no input and no painting.
 */
void tty_lend(struct tty *tty);
void tty_reclaim(struct tty *tty);
