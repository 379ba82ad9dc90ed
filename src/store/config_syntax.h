/* The shape of one line of the config file, whatever it means. */
#pragma once

#include "base/buffer.h"
#include "base/strv.h"

enum config_line_kind {
	LINE_BLANK, /* or a comment */
	LINE_SECTION,
	LINE_SETTING,
	LINE_MALFORMED,
};

struct config_line {
	enum config_line_kind kind;
	char name[64];     /* of the section or setting: in lower case, with `-` between words */
	struct strv words; /* a setting's value, less quotes and the comment after it */
	struct span value; /* the same as it is written; borrowed from the text */
};

/* The caller finishes `line->words`. */
void config_line_parse(struct config_line *line, struct span text);

/* For a list of keys: the comma of "C-a, F12" parts two, and those of "," and "M-," are keys. */
void config_drop_commas(struct strv *keys);

/* For a list, where quotes round all of the value make it one item. Commas may follow items. */
void config_split_items(struct strv *items, struct span value);
/* "on", "off" and their like. */
bool config_parse_switch(const char *text, bool *on);
