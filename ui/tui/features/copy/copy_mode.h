/*
 * A pane's scrollback: a view that holds still while output arrives, with vi keys, selections and
 * search. While a pane has one, it gets the pane's input and draws the pane's body.
 */
#pragma once

#include "tui/widgets/frame.h"

struct copy_mode;
struct scope;

extern const struct command_table copy_keys;

enum copy_result {
	COPY_STAY,
	COPY_LEAVE,   /* destroy it */
	COPY_PASS_ON, /* destroy it, and give this event to the program: the user went on typing */
};

struct copy_callbacks {
	/* Text for the clipboard and the paste buffer. Borrowed. */
	void (*copied)(void *context, struct span text);
	/* A search that went on in the background has moved the view: draw again. */
	void (*changed)(void *context);
	/* May be NULL. The user wants to look further, in what a full-screen program has erased. */
	void (*search_past)(void *context, const char *pattern, bool is_regex);
	/* A key is bound to one of the config's [commands]. */
	void (*command)(void *context, const struct command *command);
};

enum copy_start {
	COPY_START_KEYS,    /* at the terminal's cursor */
	COPY_START_SEARCH,  /* the same, asking what to search backwards for */
	COPY_START_PAGE_UP, /* the same, a page further up */
	/* Then pass in the wheel or the press that started it. It ends by itself, once the view is
	 * at the bottom with no button down, and typing goes on to the program. */
	COPY_START_MOUSE,
};

/* All borrowed for its life. `body` is where the pane is now. No callback may destroy it. */
struct copy_options {
	struct scope *scope;
	const struct terminal *terminal;
	const struct keymap *keymap;
	const struct copy_callbacks *callbacks;
	void *context;
	struct area body;
	int pan_rows, pan_cols; /* of a screen that is larger than the pane */
	enum copy_start start;
};

/* It goes with the scope. */
NEVER_NULL struct copy_mode *copy_mode_create(const struct copy_options *options);
/* As if it had started that way, with the view where it is: for keys after the wheel. */
void copy_mode_switch(struct copy_mode *copy, enum copy_start start);

/* Mouse positions are the canvas's. Keep passing a drag in when it leaves the pane. */
enum copy_result copy_mode_input(struct copy_mode *copy, const struct input_event *event);
void copy_mode_draw(struct copy_mode *copy, struct area body, const struct theme *theme,
                    bool focused);
/* Hands the selected text to the owner, if there is any, and ends the selection. */
void copy_selection(struct copy_mode *copy);

/* Adds the keys that matter now, for the status line. */
void copy_mode_hints(struct copy_mode *copy, struct hint_list *list);
/* Whether only the mouse has been used, so that it need not be announced as a mode. */
bool copy_mode_is_mouse_only(const struct copy_mode *copy);

/* Adds the last command's output. False if the shell marks no commands, or it had none. */
bool copy_last_output(const struct terminal *terminal, struct buffer *out);
