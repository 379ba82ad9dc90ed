/*
 * Modal boxes in the middle of the screen. None runs a loop or calls back with its answer: the
 * owner passes events in until one ends it, reads the answer, and destroys it. Specs are copied,
 * and any text in them may come from a sandbox.
 */
#pragma once

#include "base/strv.h"
#include "tui/widgets/frame.h"

struct dialog;

enum dialog_state {
	DIALOG_OPEN,
	DIALOG_ACCEPTED,
	DIALOG_CANCELLED,
};

void dialog_destroy(struct dialog *dialog);
/* Call before the next two. The keymap must have `list_keys`, and is borrowed. */
void dialog_set_keymap(struct dialog *dialog, const struct keymap *keymap);
enum dialog_state dialog_input(struct dialog *dialog, const struct input_event *event);
void dialog_draw(struct dialog *dialog, struct area screen, const struct theme *theme);

/* A line of text. */
struct prompt_spec {
	const char *title;
	const char *message; /* may be NULL, as may all below */
	const char *initial;
	bool secret;
	/* Tab wants the names in a folder, given as typed: "" or ending in "/". Answer, at once or
	 * later, with `prompt_offer_names`. */
	void (*list_directory)(void *context, const char *directory);
	void *context;
};

NEVER_NULL struct dialog *prompt_create(const struct prompt_spec *spec);
/* Borrowed from the dialog. */
const char *prompt_text(const struct dialog *dialog);
/* Folders' names end in "/". An answer that typing has overtaken is dropped. */
void prompt_offer_names(struct dialog *dialog, const char *directory, const struct strv *names);
/* Shows why the text will not do, until it changes. The dialog can go on after it was accepted. */
void prompt_complain(struct dialog *dialog, const char *complaint);

/* A question that `y` accepts and `n` cancels; or, with no `accept_label`, a notice. */
struct confirm_spec {
	const char *title;
	const char *message;
	const char *accept_label; /* a verb: "Remove" */
	bool dangerous;           /* Enter then starts on Cancel */
};

NEVER_NULL struct dialog *confirm_create(const struct confirm_spec *spec);

/* One of a list of choices. */
struct menu_item {
	const char *label;
	const char *detail;   /* muted, at the right; may be NULL */
	char shortcut;        /* chooses it at once; may be 0 */
	bool disabled;        /* shown, with `detail` as the reason, but cannot be chosen */
	const char *synonyms; /* other words that a filter finds it by; may be NULL */
	const char *word;     /* for the owner: the operand that chooses it; NULL for the label */
};

struct menu_spec {
	const char *title;
	const char *message; /* may be NULL */
	const struct menu_item *items;
	size_t count;
	bool picker; /* typing filters, best match first, as in a command palette */
	/* Enter also accepts several typed words that match no item. Then no item is chosen. */
	bool takes_words;
};

NEVER_NULL struct dialog *menu_create(const struct menu_spec *spec);
/* An index into the spec's items, once accepted. */
size_t menu_choice(const struct dialog *dialog);
/* That item's label and its word, borrowed from the dialog. */
const char *menu_label(const struct dialog *dialog);
const char *menu_word(const struct dialog *dialog);
/* What was typed into a picker. Borrowed. */
const char *menu_typed(const struct dialog *dialog);
/* Replaces the items, keeping the filter, and the selection if its label is still there. */
void menu_set_items(struct dialog *dialog, const struct menu_item *items, size_t count);
