/* One line of text being typed, with readline's keys. */
#pragma once

#include "tty/canvas.h"
#include "tty/input.h"

/* Zero-filled is empty and ready. */
struct line_editor {
	struct buffer text;
	size_t cursor;        /* a byte offset, between graphemes */
	struct buffer killed; /* what Ctrl-Y puts back */
	bool break_pending;   /* a paste has had a line break, and nothing after it yet */
};

enum edit_result {
	EDIT_IGNORED, /* not an editing key: Enter, Esc, Tab, Up and Down are the caller's */
	EDIT_MOVED,   /* taken, and the text is the same */
	EDIT_CHANGED,
};

void line_editor_finish(struct line_editor *editor);
/* The cursor goes to the end. */
void line_editor_set(struct line_editor *editor, const char *text);
/* Borrowed until the next change. */
const char *line_editor_text(const struct line_editor *editor);

/* Takes keys and pastes. Line breaks in a paste become spaces, and one at its end is dropped. */
enum edit_result line_editor_input(struct line_editor *editor, const struct input_event *event);
/* On the first row, scrolled to show the cursor, which it places. A secret shows as stars. */
void line_editor_draw(const struct line_editor *editor, struct area area, struct style style,
                      bool secret);
