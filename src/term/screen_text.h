/* The lowest lines of text on a screen, without the borders that programs draw round them. */
#pragma once

#include "term/terminal.h"

enum {
	SCREEN_TEXT_MAX_LINES = 48
};

struct text_line {
	char *text; /* empty for a rule; of a very long line, its end */
	int row;    /* on the screen; of a wrapped line, its last */
	int indent; /* characters before the text, borders included */
	bool boxed; /* a border precedes the text */
	enum {
		RULE_NONE,
		RULE_SOLID,
		RULE_DASHED
	} rule;
};

struct screen_text {
	struct text_line lines[SCREEN_TEXT_MAX_LINES]; /* the lowest first, and none blank */
	int count;
};

void screen_text_read(struct screen_text *screen, const struct terminal *terminal);
void screen_text_finish(struct screen_text *screen);

/* What follows a leading mark such as "❯", which selects a choice or invites typing; or NULL. */
const char *text_after_pointer(const char *text);
